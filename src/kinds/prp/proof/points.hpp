// Which interim residues a proof of power P is built from. Each of its P levels halves the span
// that is left to prove: n_0 = p and n_i = ceil(n_(i-1) / 2).
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "math/exponent.hpp"

namespace lehmer {

using ProofPower = std::uint32_t;

// The most that PrimeNet's clients upload.
inline constexpr ProofPower max_proof_power = 15;

// n_level
inline std::uint32_t proof_span(Exponent exponent, ProofPower level) {
  return ((exponent - 1) >> level) + 1;
}

// The 2^(level-1) iterations n_level + b_1 n_1 + ... + b_(level-1) n_(level-1), in the order of the
// binary numbers b_1 b_2 ....
inline std::vector<std::uint32_t> proof_points(Exponent exponent, ProofPower level) {
  std::vector<std::uint32_t> points{proof_span(exponent, level)};
  for (ProofPower i = level - 1; i >= 1; --i) {
    const std::size_t count = points.size();
    for (std::size_t j = 0; j < count; ++j) points.push_back(points[j] + proof_span(exponent, i));
  }
  return points;
}

// The highest power whose points all come before iteration p.
inline ProofPower highest_proof_power(Exponent exponent) {
  ProofPower power = 0;
  for (std::uint32_t sum = 0; power < max_proof_power; ++power) {
    sum += proof_span(exponent, power + 1);
    if (sum >= exponent) break;
  }
  return power;
}

// A level more doubles the work of building and halves that of verifying, so the cheapest power
// grows by one as p grows fourfold. The steps are those of Prime95: 10 from 106.5 million on.
inline ProofPower default_proof_power(Exponent exponent) {
  ProofPower power = 1;
  for (std::uint64_t step = 1625; step <= exponent; step *= 4) ++power;
  return std::min(power, highest_proof_power(exponent));
}

}  // namespace lehmer
