// An exact check of a weighted convolution, modulo the prime m = 2^31 - 1.
//
// 2 has order 31 there, so it has an N-th root r = 2^(1 / N mod 31). With the weight r^phase in
// place of 2^(phase / N), the sum of the convolution's words is the product of its operands' sums,
// just as at frequency 0 of the real transform.
#pragma once

#include <cstdint>

#include "device/words.cuh"

namespace lehmer::kernels {

inline constexpr std::int64_t check_modulus = 0x7FFF'FFFF;

// Congruent to x, and below 2^33 in size.
LEHMER_HOST_DEVICE std::int64_t fold(std::int64_t x) { return (x & check_modulus) + (x >> 31); }

// In two's complement, and of the type that atomicAdd takes.
using CheckSum = unsigned long long;

struct ProductCheck {
  // One thread calls this between the kernel that sums the operand and the one that sums the
  // result.
  LEHMER_HOST_DEVICE void expect_product_with(CheckSum factor) {
    balance = static_cast<CheckSum>(reduced(balance) -
                                    reduced(operand) * reduced(factor) % check_modulus);
    operand = 0;
  }

  [[nodiscard]] LEHMER_HOST_DEVICE bool holds() const { return reduced(balance) == 0; }

  static LEHMER_HOST_DEVICE std::int64_t reduced(CheckSum sum) {
    return static_cast<std::int64_t>(sum) % check_modulus;
  }

  CheckSum operand;
  CheckSum balance;  // the results' sums, less what they should be
};

// The weights, as powers of 2.
struct CheckWeights {
  static constexpr std::uint32_t order = 31;

  // For a length that 31 does not divide.
  explicit CheckWeights(const WordGrid& grid) {
    while (per_phase * (grid.length % order) % order != 1) ++per_phase;
    per_word = (order - grid.wide_words % order) * per_phase % order;
  }

  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t log_at(std::uint32_t phase) const {
    return phase % order * per_phase % order;
  }

  // Returns a word's weight, and moves `log` on. After a wide word the phase gains N, and r^N = 2.
  LEHMER_HOST_DEVICE std::int32_t take(std::uint32_t& log, bool is_wide) const {
    const std::int32_t weight = 1 << log;
    log += per_word + (is_wide ? 1 : 0);
    log = log >= order ? log - order : log;
    return weight;
  }

  std::uint32_t per_phase = 1;
  std::uint32_t per_word = 0;
};

// The weighted sum of up to 32 words. Overflow, which only damaged data can cause, wraps around.
class WeightedSum {
 public:
  LEHMER_HOST_DEVICE void add(std::int32_t word, std::int32_t weight) {
    low_ += static_cast<CheckSum>(std::int64_t{word} * weight);
  }

  // For a word below 2^51 in size.
  LEHMER_HOST_DEVICE void add_long(std::int64_t word, std::int32_t weight) {
    add(static_cast<std::int32_t>(word & ((1 << split) - 1)), weight);
    high_ += static_cast<CheckSum>(std::int64_t{static_cast<std::int32_t>(word >> split)} * weight);
  }

  [[nodiscard]] LEHMER_HOST_DEVICE std::int64_t folded() const {
    return fold(static_cast<std::int64_t>(low_)) +
           fold(fold(static_cast<std::int64_t>(high_)) * (1 << split));
  }

 private:
  static constexpr int split = 26;

  CheckSum low_ = 0;
  CheckSum high_ = 0;
};

}  // namespace lehmer::kernels
