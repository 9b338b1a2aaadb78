// Rounds a product's words to integers, and watches how far off they were.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "device/portable.cuh"

namespace lehmer::kernels {

template <class To, class From>
LEHMER_HOST_DEVICE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

class Rounder {
 public:
  // The integer nearest to value * factor. A NaN or a magnitude of 2^51 or more gives some integer
  // below 2^51 and an infinite error.
  LEHMER_HOST_DEVICE std::int64_t round(double value, double factor) {
    // Doubles from 2^52 to 2^53 are the integers, so adding the middle of that range rounds, and
    // the sum's mantissa is the result plus 2^51. Its exponent shows whether it stayed in range.
    constexpr double middle = 0x1.8p52;
    const double sum = fma(value, factor, middle);
    const auto error = static_cast<float>(fma(value, factor, middle - sum));
    const auto bits = bit_cast<std::uint64_t>(sum);
    const bool in_range = bits >> 52 == bit_cast<std::uint64_t>(middle) >> 52;
    worst_ = in_range ? fmaxf(worst_, fabsf(error)) : INFINITY;
    return static_cast<std::int64_t>(bits & ((1ULL << 52) - 1)) - (1LL << 51);
  }

  [[nodiscard]] LEHMER_HOST_DEVICE float worst() const { return worst_; }

 private:
  float worst_ = 0;
};

}  // namespace lehmer::kernels
