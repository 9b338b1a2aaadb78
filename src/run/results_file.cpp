#include "run/results_file.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "base/version.hpp"

namespace lehmer {
namespace {

// A pipe would block.
std::ifstream open_results(const fs::path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) ? std::ifstream(path, std::ios::binary) : std::ifstream();
}

bool last_line_is_open(const fs::path& path) {
  char last = '\n';
  open_results(path).seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

// False at the end of the file. A line that is too long comes as an empty one.
bool next_result_line(std::ifstream& file, std::string& line) {
  line.resize(max_result_line_bytes + 1);
  file.getline(line.data(), std::ssize(line));
  if (file.gcount() == 0) return false;
  line.resize(file.fail() ? 0 : line.find('\0'));
  if (file.fail() && !file.eof()) {
    file.clear();
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return true;
}

// With known factors, type 1 goes under the number 5.
int residue_type_in(const Json& members) {
  const int type = members.value("residue-type", 1);
  return 1 <= type && type <= 4 ? type : 1;
}

RecordedResult result_in(const Json& json, const Kind& kind) {
  RecordedResult result{.aid = json.value("aid", ""),
                        .mark = json.value(kind.mark_key, ""),
                        .divisor = 1,
                        .shift = json.at("shift-count").get<std::uint32_t>(),
                        .residue_type = residue_type_in(json),
                        .is_prime = json.value("status", "") == "P",
                        .line = json};
  for (const auto& factor : json.value("known-factors", Json::array())) {
    result.divisor *= mpz_class(factor.get<std::string>(), 10);
  }
  return result;
}

}  // namespace

// The library recurses as deep as the text nests.
Json parse_shallow(std::string_view text) {
  constexpr int max_depth = 8;
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > max_depth) throw std::invalid_argument("it nests too deep");
    return true;
  });
}

// Residues of two types cannot be compared.
bool RecordedResult::is_of_same_run(const Result& result) const {
  return shift == result.shift &&
         (residue_type != residue_type_in(result.findings) || mark == result.mark());
}

bool RecordedResult::answers(const Assignment& work) const {
  return aid == work.aid && residue_type == work.residue_type &&
         divisor == product_of(work.factors);
}

std::vector<RecordedResult> recorded_results(const fs::path& results_file, const TestSpec& test) {
  std::vector<RecordedResult> found;
  const auto digits = std::to_string(test.exponent);
  auto file = open_results(results_file);
  for (std::string line; next_result_line(file, line);) {
    if (line.find(digits) == std::string::npos) continue;
    try {
      const auto json = parse_shallow(line);
      if (json.at("exponent") == test.exponent && json.at("worktype") == test.kind->worktype &&
          json.at("program").at("name") == program_name) {
        found.push_back(result_in(json, *test.kind));
      }
    } catch (const nlohmann::json::exception&) {
      continue;  // another program's line, or one that a power cut left unfinished
    } catch (const std::invalid_argument&) {
      continue;  // too deep, or with a factor that is no number
    }
  }
  return found;
}

std::vector<Json> last_results(const fs::path& results_file, std::size_t count) {
  std::error_code absent;
  const auto size = file_size(results_file, absent);
  const std::uintmax_t tail = (count + 1) * max_result_line_bytes;
  auto file = open_results(results_file);
  if (!absent && size > tail) file.seekg(static_cast<std::streamoff>(size - tail));
  std::vector<Json> found;
  for (std::string line; next_result_line(file, line);) {
    try {
      auto json = parse_shallow(line);
      if (json.at("program").at("name") != program_name) continue;
      if (found.size() == count) found.erase(found.begin());
      found.push_back(std::move(json));
    } catch (const std::exception&) {
      continue;  // no line of ours
    }
  }
  return found;
}

bool is_recorded(const fs::path& results_file, const Result& result, const Assignment& work) {
  return std::ranges::any_of(recorded_results(results_file, work), [&](const RecordedResult& line) {
    return line.is_of_same_run(result) && line.answers(work);
  });
}

void append_result(const fs::path& results_file, const std::string& line, const Rights& if_new) {
  append_synced(results_file, (last_line_is_open(results_file) ? "\n" : "") + line + "\n", if_new);
}

}  // namespace lehmer
