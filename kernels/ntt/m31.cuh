// The integers modulo 2^31 - 1. Every value is kept from 0 to the modulus, both included.
#pragma once

#include <algorithm>
#include <cstdint>

#include "device/portable.cuh"

namespace lehmer::kernels::ntt {

struct M31 {
  static constexpr std::uint32_t bits = 31;
  static constexpr std::uint32_t modulus = 0x7FFF'FFFF;

  // A multiplier, doubled, so that a product's two registers are its digits in base 2^31.
  struct Factor {
    std::uint32_t twice;
  };

  std::uint32_t value;

  // For x below 2^62 - 2^31 in size.
  static constexpr LEHMER_HOST_DEVICE M31 of(std::int64_t x) {
    return M31{static_cast<std::uint32_t>(x) & modulus} +
           from_difference(static_cast<std::uint32_t>(x >> bits));
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE std::uint64_t canonical() const {
    return value == modulus ? 0 : value;
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 reduced() const { return *this; }
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Factor factor() const { return {2 * value}; }

  // For `shift` below 31.
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 times_two_to(std::uint32_t shift) const {
    return {(value << shift & modulus) + (value >> (bits - shift))};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 over_root_two() const { return times_two_to(15); }

  friend constexpr LEHMER_HOST_DEVICE M31 operator-(M31 a) { return {a.value ^ modulus}; }
  friend constexpr LEHMER_HOST_DEVICE M31 operator+(M31 a, M31 b) {
    return from_sum(a.value + b.value);
  }
  friend constexpr LEHMER_HOST_DEVICE M31 operator-(M31 a, M31 b) {
    return from_difference(a.value - b.value);
  }
  friend constexpr LEHMER_HOST_DEVICE M31 centred_sum(M31 a, M31 b) { return a + b; }

  friend constexpr LEHMER_HOST_DEVICE M31 operator*(M31 x, Factor w) {
    const std::uint64_t twice = std::uint64_t{x.value} * w.twice;
    return from_sum(static_cast<std::uint32_t>(twice >> 32) + low_digit(twice));
  }

  // x v + y w
  friend constexpr LEHMER_HOST_DEVICE M31 dot(M31 x, Factor v, M31 y, Factor w) {
    const std::uint64_t twice = std::uint64_t{x.value} * v.twice + std::uint64_t{y.value} * w.twice;
    return from_sum(static_cast<std::uint32_t>(twice >> 32)) + M31{low_digit(twice)};
  }

 private:
  // The wrong one of the two candidates is the larger, or has wrapped around.
  static constexpr LEHMER_HOST_DEVICE M31 from_sum(std::uint32_t x) {
    return {std::min(x, x - modulus)};
  }
  static constexpr LEHMER_HOST_DEVICE M31 from_difference(std::uint32_t x) {
    return {std::min(x, x + modulus)};
  }

  static constexpr LEHMER_HOST_DEVICE std::uint32_t low_digit(std::uint64_t twice) {
    return static_cast<std::uint32_t>(twice) >> 1;
  }
};

}  // namespace lehmer::kernels::ntt
