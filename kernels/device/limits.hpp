// Bounds that the kernels enforce, and that the exponent limits must allow for.
#pragma once

#include <cstdint>

namespace lehmer::kernels {

// The largest carry that travels as 32 bits. It leaves room to add a word.
inline constexpr std::int32_t max_narrow_carry = 0x7F00'0000;

}  // namespace lehmer::kernels
