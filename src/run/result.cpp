#include "run/result.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/hashes.hpp"
#include "base/version.hpp"
#include "platform/platform.hpp"

namespace lehmer {

Result Result::of(const TestState& finished, Factors factors) {
  Result result{.spec = finished.spec(),
                .factors = std::move(factors),
                .shift = finished.shift,
                .errors = finished.errors,
                .seconds = finished.seconds};
  finished.kind->describe(finished, result);
  return result;
}

// Two readings of a state that is still intact afterwards must agree.
Result judge(const TestState& finished, const Factors& factors) {
  Result result = Result::of(finished, factors);
  const Result again = Result::of(finished, factors);
  if (again.status != result.status || again.findings != result.findings || !finished.is_intact()) {
    throw DamagedMemory();
  }
  return result;
}

std::string hex_digits(std::string_view bytes) {
  std::string text = hex_text(std::string(bytes.rbegin(), bytes.rend()));
  for (char& digit : text) digit = static_cast<char>(std::toupper(digit));
  return text;
}

std::string error_code(const ErrorCounts& errors) {
  std::uint32_t code = 0;
  for (const ErrorField& field : error_fields) {
    code |= std::min(errors.*field.count, (1U << field.bits) - 1) << field.first_bit;
  }
  return fmt::format("{:08X}", code);
}

std::string result_json(const Result& result, FftLength fft_length, std::time_t when,
                        const std::string& aid) {
  Json json;
  if (!result.status.empty()) json["status"] = result.status;
  json["exponent"] = result.spec.exponent;
  json["worktype"] = result.spec.kind->worktype;
  json.update(result.findings);
  for (const mpz_class& factor : result.factors) json["known-factors"].push_back(factor.get_str());
  if (fft_length) json["fft-length"] = *fft_length;
  json["shift-count"] = result.shift;
  json["error-code"] = error_code(result.errors);
  json.update(result.appendix);
  json["program"] = {
      {"name", program_name}, {"version", program_version}, {"port", platform::primenet_port}};
  json["timestamp"] = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(when));
  if (!aid.empty()) json["aid"] = aid;
  return json.dump();
}

}  // namespace lehmer
