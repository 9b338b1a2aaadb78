// Arithmetic on registers, and on the two of a 64-bit number, in the forms that compile best.
//
// The engine is bound by the pipe that shifts, masks and adds with a carry. The other integer pipe
// multiplies, and also adds. A product of 64 bits holds up both, for about three cycles.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"

namespace lehmer::kernels::ntt {

// As a factor, it moves an addition to the multiplier. Every grid is one block high.
LEHMER_DEVICE std::uint32_t hidden_one() {
#ifdef __CUDA_ARCH__
  return gridDim.y;
#else
  return 1;
#endif
}

// a + b and a - b modulo 2^32 - 2, in one instruction of each pipe.
constexpr LEHMER_HOST_DEVICE std::uint32_t add_carrying_two(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    asm("{ .reg .u32 carry; .reg .pred p; add.cc.u32 %0, %0, %1; addc.u32 carry, 0, 0;\n"
        "setp.ne.u32 p, carry, 0; @p mad.lo.u32 %0, %0, %2, 2; }"
        : "+r"(a)
        : "r"(b), "r"(hidden_one()));
    return a;
  }
#endif
  return a + b + (a + b < a ? 2 : 0);
}

constexpr LEHMER_HOST_DEVICE std::uint32_t subtract_borrowing_two(std::uint32_t a,
                                                                  std::uint32_t b) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    asm("{ .reg .u32 fits; .reg .pred p; sub.cc.u32 %0, %0, %1; subc.u32 fits, 0, -1;\n"
        "setp.eq.u32 p, fits, 0; @p mad.lo.u32 %0, %0, %2, -2; }"
        : "+r"(a)
        : "r"(b), "r"(hidden_one()));
    return a;
  }
#endif
  return a - b - (a < b ? 2 : 0);
}

// x modulo `size`, which is more than half of it, in one instruction of each pipe.
LEHMER_DEVICE std::uint32_t less_if_at_least(std::uint32_t x, std::uint32_t size) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .pred p; setp.ge.u32 p, %0, %1; @p mad.lo.u32 %0, %0, %2, %3; }"
      : "+r"(x)
      : "r"(size), "r"(hidden_one()), "r"(0 - size));
  return x;
#else
  return x >= size ? x - size : x;
#endif
}

// The upper register of (high, low) after a shift up, and the lower after one down, by less
// than 32.
constexpr LEHMER_HOST_DEVICE std::uint32_t shifted_up(std::uint32_t high, std::uint32_t low,
                                                      std::uint32_t shift) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) return __funnelshift_l(low, high, shift);
#endif
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) << shift % 32 >> 32);
}

constexpr LEHMER_HOST_DEVICE std::uint32_t shifted_down(std::uint32_t high, std::uint32_t low,
                                                        std::uint32_t shift) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) return __funnelshift_r(low, high, shift);
#endif
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

// Bits Shift to Shift + 31.
template <unsigned Shift>
constexpr LEHMER_HOST_DEVICE std::uint32_t window(std::uint64_t x) {
  return shifted_down(upper_register(x), static_cast<std::uint32_t>(x), Shift);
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
