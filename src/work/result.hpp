// The outcome of a finished test, in the forms that people and PrimeNet read.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "math/factors.hpp"
#include "math/proof_points.hpp"
#include "work/test_state.hpp"

namespace lehmer {

struct ProofSummary {
  ProofPower power;
  std::string md5;
};

struct Result {
  // `is_prime` is about 2^p - 1 itself. The verdict on a cofactor, and a proof, take more work.
  static Result of(const TestState& finished, Factors factors = {});

  TestSpec spec;
  bool is_prime = false;
  std::uint64_t res64 = 0;  // LL: of s_(p-2). PRP: of 3^(N-1)
  std::string res2048{};    // PRP
  std::string sha3_hash{};  // Cert
  Factors factors{};
  std::optional<ProofSummary> proof{};
  std::uint32_t shift = 0;
  ErrorCounts errors{};
  double seconds = 0;
};

// For LL, "M( p )P" or "M( p )C, 0x<res64>".
std::string verdict_text(const Result& result);

// Prime95's packing of the counts into 8 hex digits.
std::string error_code(const ErrorCounts& errors);

// One line of GIMPS JSON, without the line end. A length of 0 and an empty AID are left out.
std::string result_json(const Result& result, std::uint32_t fft_length, std::time_t when,
                        const std::string& aid = "");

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
