// Arithmetic on the two registers of a 64-bit number, in the forms that compile best.
//
// The engine is bound by the pipe that shifts, masks and adds with a carry. The other integer pipe
// multiplies, and a product of 64 bits takes as long as four other instructions.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"

namespace lehmer::kernels::ntt {

// Bits Shift to Shift + 31.
template <unsigned Shift>
constexpr LEHMER_HOST_DEVICE std::uint32_t window(std::uint64_t x) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    return __funnelshift_r(static_cast<std::uint32_t>(x), upper_register(x), Shift);
  }
#endif
  return static_cast<std::uint32_t>(x >> Shift);
}

// Bits 0 to Shift - 1, by the multiplier, where that window is at hand.
template <unsigned Shift>
constexpr LEHMER_HOST_DEVICE std::uint32_t below_window(std::uint64_t x) {
  auto low = static_cast<std::uint32_t>(x);
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(window<Shift>(x)), "n"(0U - (1U << Shift)));
    return low;
  }
#endif
  return low % (1U << Shift);
}

// low + 2^32 high + floor(x / 2^Shift), for a signed x.
template <unsigned Shift>
constexpr LEHMER_HOST_DEVICE std::uint64_t plus_above(std::uint32_t low, std::uint32_t high,
                                                      std::uint64_t x) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    std::uint64_t sum = 0;
    asm("{ .reg .b32 low, high; add.cc.u32 low, %1, %3; addc.u32 high, %2, %4;\n"
        "mov.b64 %0, {low, high}; }"
        : "=l"(sum)
        : "r"(low), "r"(high), "r"(window<Shift>(x)),
          "r"(static_cast<std::int32_t>(upper_register(x)) >> Shift));
    return sum;
  }
#endif
  return (std::uint64_t{high} << 32 | low) +
         static_cast<std::uint64_t>(static_cast<std::int64_t>(x) >> Shift);
}

}  // namespace lehmer::kernels::ntt
