// A GIMPS proof file of version 2, as docs/formats.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "kinds/prp/proof/points.hpp"
#include "math/factors.hpp"
#include "math/residue.hpp"

namespace lehmer {

// It may well be valid, but is of a kind that lehmer does not read.
struct UnreadableProof : InvalidProof {
  using InvalidProof::InvalidProof;
};

struct Proof {
  static constexpr int version = 2;
  static constexpr std::uint32_t our_hash_bits = 64;

  [[nodiscard]] Exponent exponent() const { return last.exponent(); }
  [[nodiscard]] ProofPower power() const { return static_cast<ProofPower>(middles.size()); }

  bool operator==(const Proof&) const = default;

  Residue last;  // x_p
  std::vector<Residue> middles{};
  Factors factors{};
  std::uint32_t hash_bits = our_hash_bits;
};

std::string encode_proof(const Proof& proof);

// Both throw InvalidProof, with a clause about "it". The second may throw FileError, and reads no
// more than the header of a file whose size does not fit that.
Proof decode_proof(std::string_view bytes);
Proof read_proof(const fs::path& file);

}  // namespace lehmer
