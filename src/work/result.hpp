// The outcome of a finished test, in the forms that people and PrimeNet read.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <string>
#include <vector>

#include "work/ll_state.hpp"

namespace lehmer {

// "M( p )P" or "M( p )C, 0x<res64>"
std::string verdict_text(const LlState& finished);

// Prime95's packing of the counts into 8 hex digits.
std::string error_code(const ErrorCounts& errors);

// One line of GIMPS JSON, without the line end. A length of 0 and an empty AID are left out.
std::string result_json(const LlState& finished, std::uint32_t fft_length, std::time_t when,
                        const std::string& aid = "");

// What tells one run's result from another's.
struct RecordedResult {
  [[nodiscard]] bool is_of(const LlState& state) const;

  std::string aid;
  std::string res64;  // empty for a prime
  std::uint32_t shift;
};

// The Lucas-Lehmer results for this exponent that lehmer has written to the file.
std::vector<RecordedResult> recorded_results(const std::filesystem::path& results_file,
                                             Exponent exponent);

// Appends in place, since AutoPrimeNet watches the file, and syncs. Throws FileError.
void append_result(const std::filesystem::path& results_file, const std::string& line);

}  // namespace lehmer
