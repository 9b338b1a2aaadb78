// What number theory says about a true Lucas-Lehmer residue s_k modulo N = 2^p - 1.
#pragma once

#include <cstdint>

#include "run/state.hpp"

namespace lehmer {

// Data that has been zeroed goes on as 0, -2, 2, 2, ..., and data of all ones as -1, -1, ....
// Only the last residue may be 0.
bool is_degenerate(const TestState& state);

// True of every res64 of a degenerate residue.
bool may_be_degenerate(std::uint64_t res64);

// s_(p-3) = +-2^((p+1)/2), the square roots of 2: what a prime has before its 0.
bool leads_to_zero(const TestState& state);

// s_(k+1) - 2 = s_k^2 - 4 = 12 (s_0 ... s_(k-1))^2, and (12 | N) = -1. After a random error in s_k
// the symbol is +1 every other time, and each later state has the same. That of s_k - 2 would spare
// a squaring, but could pass a state whose successors all fail.
bool passes_jacobi(const TestState& state);

}  // namespace lehmer
