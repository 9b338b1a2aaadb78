// The outcome of a finished test, in the forms that people and PrimeNet read.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "kinds/prp/proof/points.hpp"
#include "math/factors.hpp"
#include "run/assignment.hpp"
#include "run/state.hpp"

namespace lehmer {

struct ProofSummary {
  ProofPower power;
  std::string md5;
};

struct Result {
  // `is_prime` is about 2^p - 1 itself. The verdict on a cofactor, and a proof, take more work.
  static Result of(const TestState& finished, Factors factors = {});

  // Makes a PRP result one of another type, from x_p; or from x_(p-1), if the type needs that.
  void set_residue(ResidueType type, const Residue& power);

  // The res64 or the hash, as a result line has it. An LL prime has neither.
  [[nodiscard]] std::string mark() const;

  TestSpec spec;
  bool is_prime = false;
  std::uint64_t res64 = 0;  // LL: of s_(p-2). PRP: of the power that the type names
  std::string res2048{};    // PRP
  std::string sha3_hash{};  // Cert
  Factors factors{};
  ResidueType residue_type = ResidueType::fermat;
  std::optional<ProofSummary> proof{};
  std::uint32_t shift = 0;
  ErrorCounts errors{};
  double seconds = 0;
};

// PrimeNet's name for it.
std::string_view worktype(TestKind kind);

// For LL, "M( p )P" or "M( p )C, 0x<res64>".
std::string verdict_text(const Result& result);

// Prime95's packing of the counts into 8 hex digits.
std::string error_code(const ErrorCounts& errors);

// One line of GIMPS JSON, without the line end. A length of 0 and an empty AID are left out.
std::string result_json(const Result& result, std::uint32_t fft_length, std::time_t when,
                        const std::string& aid = "");

}  // namespace lehmer
