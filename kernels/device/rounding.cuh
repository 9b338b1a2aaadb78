// Rounds a product's words to integers, and in an audited iteration watches how far off they were.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "device/portable.cuh"

namespace lehmer::kernels {

template <bool Audited>
class Rounder {
 public:
  // Adds the integer nearest to value * factor. A NaN or a magnitude of 2^51 or more leaves the
  // total meaningless, and gives an infinite error.
  LEHMER_HOST_DEVICE void add_rounded(std::int64_t& total, double value, double factor) {
    // Doubles from 2^52 to 2^53 are the integers, so adding the middle of that range rounds, and
    // the sum's mantissa is the result plus 2^51. Its exponent shows whether it stayed in range.
    constexpr double middle = 0x1.8p52;
    const double sum = fma(value, factor, middle);
    if constexpr (Audited) {
      stray_bits_ |= high_half(sum) ^ high_half(middle);
      // The high halves of small doubles order as floats do, and need no conversion.
      worst_ =
          fmaxf(worst_, fabsf(std::bit_cast<float>(high_half(fma(value, factor, middle - sum)))));
    }
    total = static_cast<std::int64_t>(static_cast<std::uint64_t>(total) +
                                      std::bit_cast<std::uint64_t>(sum) -
                                      std::bit_cast<std::uint64_t>(middle));
  }

  [[nodiscard]] LEHMER_HOST_DEVICE float worst() const {
    static_assert(Audited);
    if (stray_bits_ >> 20 != 0) return INFINITY;
    return static_cast<float>(
        std::bit_cast<double>(std::uint64_t{std::bit_cast<std::uint32_t>(worst_)} << 32));
  }

 private:
  static LEHMER_HOST_DEVICE std::uint32_t high_half(double x) {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x) >> 32);
  }

  float worst_ = 0;
  std::uint32_t stray_bits_ = 0;
};

}  // namespace lehmer::kernels
