// The file that results are appended to, and which of them it has already.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "work/result.hpp"

namespace lehmer {

// What tells one run's result from another's.
struct RecordedResult {
  // From the same squarings, whatever the factors.
  [[nodiscard]] bool is_of_same_run(const Result& result) const;
  [[nodiscard]] bool is_of(const Result& result) const;

  std::string aid;
  std::string mark;   // the res64 or the hash
  mpz_class divisor;  // the product of the known factors
  std::uint32_t shift;
  std::optional<ProofSummary> proof;
};

// The results of this kind and exponent that lehmer has written to the file.
std::vector<RecordedResult> recorded_results(const std::filesystem::path& results_file,
                                             Exponent exponent, TestKind kind);

bool is_recorded(const std::filesystem::path& results_file, const Result& result);

// Appends in place, since AutoPrimeNet watches the file, and syncs. Throws FileError.
void append_result(const std::filesystem::path& results_file, const std::string& line);

}  // namespace lehmer
