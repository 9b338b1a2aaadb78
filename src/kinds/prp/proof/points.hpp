// Which interim residues a proof of power P is built from. Each of its P levels halves the span
// that is left to prove: n_0 = p and n_i = ceil(n_(i-1) / 2).
#pragma once

#include <cstdint>
#include <vector>

#include "math/exponent.hpp"

namespace lehmer {

using ProofPower = std::uint32_t;

// The most that PrimeNet's clients upload.
inline constexpr ProofPower max_proof_power = 15;

// n_level
std::uint32_t proof_span(Exponent exponent, ProofPower level);

// The 2^(level-1) iterations n_level + b_1 n_1 + ... + b_(level-1) n_(level-1), in the order of the
// binary numbers b_1 b_2 ....
std::vector<std::uint32_t> proof_points(Exponent exponent, ProofPower level);

// The highest power whose points all come before iteration p.
ProofPower highest_proof_power(Exponent exponent);

// A level more doubles the work of building and halves that of verifying, so the cheapest power
// grows by one as p grows fourfold. The steps are those of Prime95: 10 from 106.5 million on.
ProofPower default_proof_power(Exponent exponent);

}  // namespace lehmer
