#include "work/results_file.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "base/files.hpp"
#include "base/version.hpp"

namespace lehmer {
namespace {

using Json = nlohmann::ordered_json;

bool last_line_is_open(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

std::string mark_of(const Json& json) {
  return json.value("res64", "") + json.value("sha3-hash", "");
}

}  // namespace

bool RecordedResult::is_of(const Result& result) const {
  return is_of_same_run(result) && divisor == product_of(result.factors);
}

bool RecordedResult::is_of_same_run(const Result& result) const {
  return shift == result.shift && mark == result.mark();
}

std::vector<RecordedResult> recorded_results(const std::filesystem::path& results_file,
                                             Exponent exponent, TestKind kind) {
  std::vector<RecordedResult> found;
  const auto digits = std::to_string(exponent);
  std::ifstream file(results_file, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.find(digits) == std::string::npos) continue;
    try {
      const auto json = Json::parse(line);
      if (json.at("exponent") != exponent || json.at("worktype") != worktype(kind) ||
          json.at("program").at("name") != program_name) {
        continue;
      }
      RecordedResult result{json.value("aid", ""), mark_of(json), 1,
                            json.at("shift-count").get<std::uint32_t>(), std::nullopt};
      for (const auto& factor : json.value("known-factors", Json::array())) {
        result.divisor *= mpz_class(factor.get<std::string>(), 10);
      }
      if (const auto proof = json.find("proof"); proof != json.end()) {
        result.proof = {proof->at("power").get<ProofPower>(), proof->at("md5").get<std::string>()};
      }
      found.push_back(std::move(result));
    } catch (const nlohmann::json::exception&) {
      continue;  // another program's line, or one that a power cut left unfinished
    } catch (const std::invalid_argument&) {
      continue;  // a factor that is no number
    }
  }
  return found;
}

bool is_recorded(const std::filesystem::path& results_file, const Result& result) {
  return std::ranges::any_of(recorded_results(results_file, result.spec.exponent, result.spec.kind),
                             [&](const RecordedResult& line) { return line.is_of(result); });
}

void append_result(const std::filesystem::path& results_file, const std::string& line) {
  append_synced(results_file, (last_line_is_open(results_file) ? "\n" : "") + line + "\n");
}

}  // namespace lehmer
