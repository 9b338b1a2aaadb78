// What the carries must know of a word, in a form that goes from word to word without a division.
//
// Modulo 2^bits - 1, 2 has the order `bits`, and so an N-th root that is a power of 2. A word's
// weight is that root to the power of its phase.
#pragma once

#include <cstdint>

#include "ntt/gaussian.cuh"

namespace lehmer::kernels::ntt {

struct alignas(16) WordMark {
  std::uint32_t lag;      // ~phase
  std::uint32_t m61_log;  // of the weight, to base 2
  std::uint32_t m31_log;
  std::uint32_t band;  // word j is in band j mod odd
};

// From word i to word i + j. A weight is halved where the sum of the phases wraps around.
struct alignas(16) WordStep {
  std::uint32_t to_wrap;  // N less the phase of word j
  std::uint32_t m61_log;  // of half its weight
  std::uint32_t m31_log;
  std::uint32_t band;
};

// Leaves the band as it is. Returns `base`, plus 1 unless the phase wrapped around. After a step of
// one word, that is the bit by which the word left behind is wide.
LEHMER_DEVICE std::uint32_t advance_weights(WordMark& mark, const WordStep& step,
                                            std::uint32_t length, std::uint32_t base) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .u32 carry; .reg .pred p; add.cc.u32 %0, %0, %4; addc.u32 carry, 0, 0;\n"
      "madc.lo.u32 %1, %1, %8, %5; madc.lo.u32 %2, %2, %8, %6; madc.lo.u32 %3, %3, %8, 0;\n"
      "setp.ne.u32 p, carry, 0; @p mad.lo.u32 %0, %0, %8, %7; }"
      : "+r"(mark.lag), "+r"(mark.m61_log), "+r"(mark.m31_log), "+r"(base)
      : "r"(step.to_wrap), "r"(step.m61_log), "r"(step.m31_log), "r"(0 - length),
        "r"(hidden_one()));
#else
  const std::uint32_t carry = add_with_carry_to(mark.lag, step.to_wrap, 0);
  mark.lag -= carry * length;
  mark.m61_log += step.m61_log + carry;
  mark.m31_log += step.m31_log + carry;
  base += carry;
#endif
  mark.m61_log = less_if_at_least(mark.m61_log, M61::bits);
  mark.m31_log = less_if_at_least(mark.m31_log, M31::bits);
  return base;
}

}  // namespace lehmer::kernels::ntt
