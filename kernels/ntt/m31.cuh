// The integers modulo 2^31 - 1, each kept doubled: an even number from 0 to 2^32 - 2. Then the
// carry out of a register is worth 2, and a product's two registers are its digits.
#pragma once

#include <cstdint>

#include "ntt/halves.cuh"

namespace lehmer::kernels::ntt {

struct M31 {
  static constexpr std::uint32_t bits = 31;
  static constexpr std::uint32_t modulus = 0x7FFF'FFFF;
  static constexpr std::uint32_t gain = 1;  // these two are as in M61
  static constexpr std::uint32_t square_gain = 1;

  // A multiplier, which is not doubled.
  struct Factor {
    std::uint32_t value;
  };

  std::uint32_t twice;

  // For x below 2^62 - 2^31 in size.
  static constexpr LEHMER_HOST_DEVICE M31 of(std::int64_t x) {
    const auto high = static_cast<std::uint32_t>(x >> bits);
    const auto upper = static_cast<std::int32_t>(upper_register(static_cast<std::uint64_t>(x)));
    const auto sign = static_cast<std::uint32_t>(upper >> 31);
    return M31{2 * static_cast<std::uint32_t>(x)} + M31{2 * (high + sign)};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE std::uint64_t canonical() const {
    return twice / 2 % modulus;
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 reduced() const { return *this; }
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Factor factor() const { return {twice / 2}; }
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE Factor gained_factor() const { return factor(); }
  static constexpr LEHMER_HOST_DEVICE M31 without_gain(Factor w) { return {2 * w.value}; }

  // For `shift` up to 31. Both are a window on two copies of the bits.
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 times_two_to(std::uint32_t shift) const {
    return {2 * shifted_up(twice / 2, twice, shift)};
  }
  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 over_two_to(std::uint32_t shift) const {
    return {shifted_down(twice / 2, twice, shift) & ~1U};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 over_root_two() const {
    return {twice << 15 | (twice >> 16 & ~1U)};
  }

  [[nodiscard]] constexpr LEHMER_HOST_DEVICE M31 complement() const { return {twice ^ ~1U}; }

  friend constexpr LEHMER_HOST_DEVICE M31 operator-(M31 a) { return {2 * modulus - a.twice}; }
  friend constexpr LEHMER_HOST_DEVICE M31 operator+(M31 a, M31 b) {
    return {add_carrying_two(a.twice, b.twice)};
  }
  friend constexpr LEHMER_HOST_DEVICE M31 operator-(M31 a, M31 b) {
    return {subtract_borrowing_two(a.twice, b.twice)};
  }
  friend constexpr LEHMER_HOST_DEVICE M31 centred_sum(M31 a, M31 b) { return a + b; }

  friend constexpr LEHMER_HOST_DEVICE M31 operator*(M31 x, Factor w) {
    const std::uint64_t product = std::uint64_t{x.twice} * w.value;
    return M31{static_cast<std::uint32_t>(product)} + M31{2 * upper_register(product)};
  }

  friend constexpr LEHMER_HOST_DEVICE M31 operator*(M31 x, M31 y) { return x * y.factor(); }

  // x v + y w
  friend constexpr LEHMER_HOST_DEVICE M31 dot(M31 x, Factor v, M31 y, Factor w) {
    const std::uint64_t sum = std::uint64_t{x.twice} * v.value + std::uint64_t{y.twice} * w.value;
    const std::uint32_t high = upper_register(sum);
    return M31{static_cast<std::uint32_t>(sum)} + M31{2 * (high + (high >> bits))};
  }
};

}  // namespace lehmer::kernels::ntt
