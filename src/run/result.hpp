// The outcome of a finished test, in the forms that people and PrimeNet read.
#pragma once

#include <cstdint>
#include <ctime>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "run/state.hpp"

namespace lehmer {

struct Result {
  // Kind::describe fills in `status`, `res64`, `findings` and `appendix`.
  static Result of(const TestState& finished, Factors factors = {});

  // With the names that are not empty.
  void sign(const std::string& user, const std::string& computer) {
    if (!user.empty()) appendix["user"] = user;
    if (!computer.empty()) appendix["computer"] = computer;
  }

  [[nodiscard]] bool is_prime() const { return status == "P"; }
  [[nodiscard]] std::string mark() const { return findings.value(spec.kind->mark_key, ""); }

  TestSpec spec;
  std::string_view status{};  // as PrimeNet spells it; empty if there is no verdict
  std::uint64_t res64 = 0;
  Json findings = Json::object();  // the kind's members of the line: after the worktype,
  Json appendix = Json::object();  // and after the error code
  Factors factors{};
  std::uint32_t shift = 0;
  ErrorCounts errors{};
  double seconds = 0;
  bool is_for_nobody = false;  // the work has been left out, and gets no line
};

// Result::of, as the last link of the chain of checks. Throws DamagedMemory.
Result judge(const TestState& finished, const Factors& factors = {});

inline std::string verdict_text(const Result& result) {
  return result.spec.kind->verdict_text(result);
}

// Of a little-endian number, in upper case.
std::string hex_digits(std::string_view bytes);

// Prime95's packing of the counts into 8 hex digits.
std::string error_code(const ErrorCounts& errors);

// One line of GIMPS JSON, without the line end. An empty AID is left out.
std::string result_json(const Result& result, FftLength fft_length, std::time_t when,
                        const std::string& aid = "");

}  // namespace lehmer
