// Rounds a product's words to integers, and in an audited iteration watches how far off they were.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "device/intrinsics.cuh"

namespace lehmer::kernels {

template <bool Audited>
class Rounder {
 public:
  // Adds the integer nearest to value * factor. A NaN or a magnitude of 2^51 or more leaves the
  // total meaningless, and gives an infinite error.
  LEHMER_HOST_DEVICE void add_rounded(std::int64_t& total, double value, double factor) {
    const double sum = rounded_sum(value, factor, middle);
    total = static_cast<std::int64_t>(static_cast<std::uint64_t>(total) +
                                      std::bit_cast<std::uint64_t>(sum) -
                                      std::bit_cast<std::uint64_t>(+middle));
  }

  // The same for a total of 32 bits, which the rounding itself can add.
  LEHMER_HOST_DEVICE std::int64_t rounded_plus(std::int32_t total, double value, double factor) {
    const auto addend = std::bit_cast<double>(joined(high_half(middle) + (total >> 31), total));
    const auto sum = std::bit_cast<std::uint64_t>(rounded_sum(value, factor, addend));
    return static_cast<std::int64_t>(
        joined(upper_register(sum) - high_half(middle), static_cast<std::uint32_t>(sum)));
  }

  [[nodiscard]] LEHMER_HOST_DEVICE float worst() const {
    static_assert(Audited);
    if (stray_bits_ >> 20 != 0) return INFINITY;
    return static_cast<float>(
        std::bit_cast<double>(std::uint64_t{std::bit_cast<std::uint32_t>(worst_)} << 32));
  }

 private:
  // Doubles from 2^52 to 2^53 are the integers, so adding the middle of that range rounds, and
  // the sum's mantissa is the result plus 2^51. Its exponent shows whether it stayed in range.
  static constexpr double middle = 0x1.8p52;

  LEHMER_HOST_DEVICE double rounded_sum(double value, double factor, double addend) {
    const double sum = fma(value, factor, addend);
    if constexpr (Audited) {
      stray_bits_ |= high_half(sum) ^ high_half(middle);
      // The high halves of small doubles order as floats do, and need no conversion.
      worst_ =
          fmaxf(worst_, fabsf(std::bit_cast<float>(high_half(fma(value, factor, addend - sum)))));
    }
    return sum;
  }

  static LEHMER_HOST_DEVICE std::uint32_t high_half(double x) {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x) >> 32);
  }

  float worst_ = 0;
  std::uint32_t stray_bits_ = 0;
};

}  // namespace lehmer::kernels
