#include "work/result.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/version.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

bool last_line_is_open(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

std::string res64_field(const LlState& finished) {
  return finished.proves_prime() ? "" : fmt::format("{:016X}", finished.res64());
}

}  // namespace

std::string verdict_text(const LlState& finished) {
  if (finished.proves_prime()) return fmt::format("M( {} )P", finished.exponent());
  return fmt::format("M( {} )C, 0x{:016x}", finished.exponent(), finished.res64());
}

std::string error_code(const ErrorCounts& errors) {
  std::uint32_t code = 0;
  for (const ErrorField& field : error_fields) {
    code |= std::min(errors.*field.count, (1U << field.bits) - 1) << field.first_bit;
  }
  return fmt::format("{:08X}", code);
}

std::string result_json(const LlState& finished, std::uint32_t fft_length, std::time_t when,
                        const std::string& aid) {
  nlohmann::ordered_json result{{"status", finished.proves_prime() ? "P" : "C"},
                                {"exponent", finished.exponent()},
                                {"worktype", "LL"}};
  if (!finished.proves_prime()) result["res64"] = res64_field(finished);
  if (fft_length != 0) result["fft-length"] = fft_length;
  result["shift-count"] = finished.shift;
  result["error-code"] = error_code(finished.errors);
  result["program"] = {
      {"name", program_name}, {"version", program_version}, {"port", platform::primenet_port}};
  result["timestamp"] = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(when));
  if (!aid.empty()) result["aid"] = aid;
  return result.dump();
}

bool RecordedResult::is_of(const LlState& state) const {
  return state.finished() && shift == state.shift && res64 == res64_field(state);
}

std::vector<RecordedResult> recorded_results(const std::filesystem::path& results_file,
                                             Exponent exponent) {
  std::vector<RecordedResult> found;
  const auto digits = std::to_string(exponent);
  std::ifstream file(results_file, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.find(digits) == std::string::npos) continue;
    try {
      const auto result = nlohmann::ordered_json::parse(line);
      if (result.at("exponent") == exponent && result.at("worktype") == "LL" &&
          result.at("program").at("name") == program_name) {
        found.push_back({.aid = result.value("aid", ""),
                         .res64 = result.value("res64", ""),
                         .shift = result.at("shift-count").get<std::uint32_t>()});
      }
    } catch (const nlohmann::json::exception&) {
      continue;  // another program's line, or one that a power cut left unfinished
    }
  }
  return found;
}

void append_result(const std::filesystem::path& results_file, const std::string& line) {
  append_synced(results_file, (last_line_is_open(results_file) ? "\n" : "") + line + "\n");
}

}  // namespace lehmer
