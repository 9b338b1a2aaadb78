// The host's side of the exact check (kernels/device/exact_check.cuh), for one transform length.
#pragma once

#include <cstdint>
#include <span>

#include "device/iteration_state.cuh"
#include "device/weighted_sum.cuh"
#include "math/word_layout.hpp"

namespace lehmer {

class CheckWeights {
 public:
  CheckWeights(Exponent exponent, std::uint32_t fft_length);

  [[nodiscard]] kernels::PhaseAndWeight of_word(std::uint64_t word) const;

  template <class Integer>
  [[nodiscard]] kernels::StepWeight<Integer> of_step(std::uint64_t words) const {
    return kernels::StepWeight<Integer>::of(of_word(words).weight);
  }

  [[nodiscard]] kernels::CheckNumber root() const { return root_; }
  [[nodiscard]] kernels::CheckConstants constants() const;
  [[nodiscard]] kernels::CheckedShift of_shift(std::uint32_t shift) const;

  // S of a register, which may hold each word of the transform in two parts.
  [[nodiscard]] kernels::CheckNumber sum(std::span<const Word> words) const;

 private:
  Exponent exponent_;
  std::uint32_t length_;
  kernels::CheckNumber root_;  // t
};

}  // namespace lehmer
