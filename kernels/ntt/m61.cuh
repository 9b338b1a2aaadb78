// The integers modulo 2^61 - 1, as signed 64-bit numbers that are reduced only when they must be.
//
// Ranges are in units of 2^61, give or take 2^42. A value is "reduced" from 0 to 1, and fits from
// -3 to 3. Sums are not reduced; products are. tests/kernels/ntt_arithmetic_test.cpp follows the
// ranges through every butterfly.
#pragma once

#include <cstdint>

#include "ntt/halves.cuh"

namespace lehmer::kernels::ntt {

struct M61 {
  static constexpr std::uint32_t bits = 61;
  static constexpr std::uint64_t modulus = (1ULL << bits) - 1;

  // A product and a square are quickest to reduce with these factors in them.
  static constexpr std::uint32_t gain = 4;
  static constexpr std::uint32_t square_gain = 2;

  // The multiplier gain (low + 2^31 high), with -2^30 <= low < 2^30 and -2^29 <= high < 2^29.
  struct alignas(8) Factor {
    std::int32_t low;
    std::int32_t high;
  };

  // A multiplicand low + 2^30 high, with -4 <= low < 2^30 + 4 and 0 <= high < 2^31.
  struct Limbs {
    std::int32_t low;
    std::int32_t high;
  };

  // A sum of products, low + 2^30 middle. The products of the high limbs join the low ones, as
  // 2^30 2^31 = 1. Two products keep low within 2^62 and middle within 1.5 2^62, so nothing
  // carries.
  struct Products {
    std::uint64_t low = 0;
    std::uint64_t middle = 0;

    [[nodiscard]] constexpr LEHMER_HOST_DEVICE Products plus(Limbs x, Factor w) const {
      return {wide_mul_add(x.high, w.high, wide_mul_add(x.low, w.low, low)),
              wide_mul_add(x.low, 2 * w.high, wide_mul_add(x.high, w.low, middle))};
    }

    [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 gained() const { return joined<2>(low, middle); }
  };

  std::uint64_t value;  // in two's complement

  static constexpr LEHMER_HOST_DEVICE M61 of(std::int64_t x) {
    return {static_cast<std::uint64_t>(x)};
  }

  // 2^Shift low + 2^32 high, reduced. Both are signed, and `high` is below 2^63 - 2^34 in size.
  template <unsigned Shift>
  static constexpr LEHMER_HOST_DEVICE M61 joined(std::uint64_t low, std::uint64_t high) {
    const std::uint64_t upper = high + above(low, 32 - Shift);
    return {
        plus_above<29>(static_cast<std::uint32_t>(low) << Shift, below_window<29>(upper), upper)};
  }

  // From -4 to 2^61 + 2.
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 reduced() const {
    return {(value & modulus) + above(value, bits)};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE std::uint64_t canonical() const {
    const std::uint64_t x = reduced().reduced().value;
    return x == modulus ? 0 : x;
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Factor factor() const {
    return reduced().times_two_to(bits - 2).gained_factor();
  }

  // Multiplies by `gain` times this value, which must be from -1/4 to 5/4.
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Factor gained_factor() const {
    const std::uint64_t x = M61{value + (1ULL << 60) + (1ULL << 30)}.reduced().value;
    return {static_cast<std::int32_t>(x & 0x7FFF'FFFF) - (1 << 30),
            static_cast<std::int32_t>(x >> 31) - (1 << 29)};
  }

  static constexpr LEHMER_HOST_DEVICE M61 without_gain(Factor w) {
    return of(w.low + w.high * (std::int64_t{1} << 31));
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Limbs limbs() const {
    return {static_cast<std::int32_t>(below_window<30>(value) + above(value, bits)),
            static_cast<std::int32_t>(window<30>(value) & 0x7FFF'FFFF)};
  }

  // For `shift` up to 61. The result is reduced, but for this value's share 2^(shift - 61).
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 times_two_to(std::uint32_t shift) const {
    return {(value << shift & modulus) + above(value, bits - shift)};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 over_two_to(std::uint32_t shift) const {
    return times_two_to(bits - shift);
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 over_root_two() const {
    const auto low = static_cast<std::uint32_t>(value);
    return {plus_above<31>(low << 30, low >> 2 & 0x1FFF'FFFF, value)};
  }

  // The negative of a reduced value, reduced.
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M61 complement() const { return {modulus - value}; }

  friend constexpr LEHMER_HOST_DEVICE M61 operator-(M61 a) { return {0 - a.value}; }
  friend constexpr LEHMER_HOST_DEVICE M61 operator+(M61 a, M61 b) { return {a.value + b.value}; }
  friend constexpr LEHMER_HOST_DEVICE M61 operator-(M61 a, M61 b) { return {a.value - b.value}; }

  // Of two reduced values, from -1 to 1 like their difference. The third addend is free.
  friend constexpr LEHMER_HOST_DEVICE M61 centred_sum(M61 a, M61 b) {
    return {a.value + b.value - modulus};
  }

  friend constexpr LEHMER_HOST_DEVICE M61 operator*(M61 x, Factor w) {
    return Products{}.plus(x.limbs(), w).gained();
  }

  friend constexpr LEHMER_HOST_DEVICE M61 operator*(M61 x, M61 y) { return x * y.factor(); }

  // x v + y w
  friend constexpr LEHMER_HOST_DEVICE M61 dot(M61 x, Factor v, M61 y, Factor w) {
    return Products{}.plus(x.limbs(), v).plus(y.limbs(), w).gained();
  }

 private:
  // floor(x / 2^count), signed.
  static constexpr LEHMER_HOST_DEVICE std::uint64_t above(std::uint64_t x, std::uint32_t count) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(x) >> count);
  }
};

}  // namespace lehmer::kernels::ntt
