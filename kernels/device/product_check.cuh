// An exact check of a weighted convolution, modulo the prime m = 2^31 - 1.
//
// With the weights of root_of_two.cuh, the sum of the convolution's words is the product of its
// operands' sums, just as at frequency 0 of the real transform.
#pragma once

#include <cstdint>

#include "device/root_of_two.cuh"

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

struct CheckWeights : RootOfTwo<31> {
  using RootOfTwo::RootOfTwo;

  // Returns a word's weight, and moves `log` on.
  LEHMER_HOST_DEVICE std::int32_t take(std::uint32_t& log, bool is_wide) const {
    const std::int32_t weight = 1 << log;
    log = log_after(log, is_wide);
    return weight;
  }
};

// A sum of words with their weights. Overflow, which only damaged data can cause, wraps around.
class WeightedSum {
 public:
  // The sum has room for this many long words after each `reduce`.
  static constexpr std::uint32_t long_words = 4;

  LEHMER_HOST_DEVICE void add(std::int32_t word, std::int32_t weight) {
    sum_ = wide_mul_add(word, weight, sum_);
  }

  // For a word below 2^51 in size, which is first folded to within 2^30 + 2^20.
  LEHMER_HOST_DEVICE void add_long(std::int64_t word, std::int32_t weight) {
    constexpr std::int64_t half = 1 << 30;
    const auto raised = static_cast<std::int64_t>(static_cast<CheckSum>(word) + half);
    add(static_cast<std::int32_t>(fold(raised) - half), weight);
  }

  LEHMER_HOST_DEVICE void reduce() { sum_ = static_cast<CheckSum>(folded()); }

  [[nodiscard]] LEHMER_HOST_DEVICE std::int64_t folded() const {
    return fold(static_cast<std::int64_t>(sum_));
  }

 private:
  CheckSum sum_ = 0;
};

}  // namespace lehmer::kernels
