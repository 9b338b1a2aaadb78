// The steps outside cuFFT's transforms: weighting words, and turning a convolution back into words.
// Every array is in natural order; a Complex holds two neighbouring words.
#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>

#include "device/complex.cuh"
#include "device/iteration_state.cuh"
#include "device/weighted_sum.cuh"

namespace lehmer::kernels {

// A thread carries through a group of neighbouring words, and a block through this many groups.
inline constexpr std::uint32_t carry_threads = 256;
inline constexpr std::uint32_t short_group_words = 4;
inline constexpr std::uint32_t long_group_words = 32;

// A group's last word keeps what is left of the carry into the group, so the result is exact for
// any group size. For that word to stay small too, the group's bits must cover a convolution sum:
// about 2^(2 b + 1) sqrt(N) from the spread of b-bit words, plus N / 2 from their mean of -1/2.
// Four words do when 4 b >= log2 N + 2, and 32 words always do.
constexpr std::uint32_t carry_group_words(std::uint32_t exponent, std::uint32_t length) {
  const auto log2_length = static_cast<std::uint32_t>(std::bit_width(length - 1));
  return short_group_words * (exponent / length) >= log2_length + 2 ? short_group_words
                                                                    : long_group_words;
}

// A word's weight is its block's times that of its place in the block.
struct CarryTables {
  const Weight* block_weights;  // of each block's first word; the inverses carry the factor 2 / N
  const PhaseAndWeight* block_starts;
  const Weight* word_weights;  // [i * carry_threads + t]: word i of thread t in block 0
  const PhaseAndWeight* thread_steps;
  StepWeight<std::int64_t> carry_steps[long_group_words];
  StepWeight<std::int32_t> word_steps[long_group_words];
};

[[nodiscard]] cudaError_t launch_weigh(cudaStream_t stream, IterationState state,
                                       const CarryTables& tables, const std::int32_t* words,
                                       Complex* weighted);

// Unweights, rounds, subtracts and carries, and audits the result. Not in place.
[[nodiscard]] cudaError_t launch_carry(cudaStream_t stream, IterationState state,
                                       const CarryTables& tables, const Complex* convolution,
                                       std::int32_t* words);

// The same, fused with the weighting for the next iteration.
[[nodiscard]] cudaError_t launch_carry(cudaStream_t stream, IterationState state,
                                       const CarryTables& tables, const Complex* convolution,
                                       Complex* weighted);

}  // namespace lehmer::kernels
