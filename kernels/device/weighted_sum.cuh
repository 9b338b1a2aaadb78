// A thread's part of the exact check's sums.
//
// Word j has the weight w_j = t^phase, where t^N = 2 modulo q. As with the real weights, that of
// word i + j is the product of theirs, halved if the sum of their phases wrapped around. So a
// thread weights its words relative to its first one, with constants, and multiplies by that one's
// later.
#pragma once

#include <cstdint>

#include "device/check_number.cuh"

namespace lehmer::kernels {

// Of a word, or of the step between two.
struct alignas(8) PhaseAndWeight {
  std::uint32_t phase;
  CheckNumber weight;
};

// The form of a step's weight, and of half that, each below 2^30 in size.
struct alignas(8) BalancedWeight {
  static BalancedWeight of(CheckNumber weight) {
    const auto balanced = [](CheckNumber x) {
      return static_cast<std::int32_t>(
          x.form > CheckNumber::modulus / 2 ? x.form - CheckNumber::modulus : x.form);
    };
    return {balanced(weight), balanced(weight.halved_if(true))};
  }

  [[nodiscard]] LEHMER_HOST_DEVICE std::int32_t after(bool has_wrapped) const {
    return has_wrapped ? halved : whole;
  }

  std::int32_t whole;
  std::int32_t halved;
};

// The same as WeightedSum<Integer> takes it, with a factor 2^32 for each that the sum will lose.
template <class Integer>
struct StepWeight : BalancedWeight {
  static StepWeight of(CheckNumber weight) {
    for (std::size_t bytes = 0; bytes < sizeof(Integer); bytes += 4) {
      weight = weight * CheckNumber::of(CheckNumber::radix);
    }
    return {BalancedWeight::of(weight)};
  }
};

// Of values of 32 bits, or of 64 that are below 2^62 - 2^41 in size.
template <class Integer>
class WeightedSum {
 public:
  // There is room for this many terms after a call of `fold`, and for one more before the first.
  static constexpr int room = 3;

  LEHMER_HOST_DEVICE void add(Integer value, const StepWeight<Integer>& step, bool has_wrapped) {
    const std::int32_t term = sizeof(Integer) == 4
                                  ? static_cast<std::int32_t>(value)
                                  : CheckNumber::over_radix(static_cast<std::uint64_t>(value));
    sum_ = wide_mul_add(term, step.after(has_wrapped), sum_);
  }

  // The same with the weight that StepWeight::after gives.
  LEHMER_HOST_DEVICE void add(std::int32_t value, std::int32_t weight) {
    static_assert(sizeof(Integer) == 4);
    sum_ = wide_mul_add(value, weight, sum_);
  }

  LEHMER_HOST_DEVICE void fold() { sum_ = CheckNumber::folded(sum_); }

  // For a small factor, this takes no room.
  LEHMER_HOST_DEVICE void add_multiple(std::uint32_t factor, const WeightedSum& other) {
    sum_ += factor * CheckNumber::folded(other.sum_);
  }

  [[nodiscard]] LEHMER_HOST_DEVICE CheckNumber total() const {
    return CheckNumber::of_signed_form(CheckNumber::over_radix(CheckNumber::folded(sum_)));
  }

 private:
  std::uint64_t sum_ = 0;  // in two's complement
};

}  // namespace lehmer::kernels
