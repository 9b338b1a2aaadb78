// What is done to a register's words without a transform.
#pragma once

#include <cstdint>

#include "device/iteration_state.cuh"

namespace lehmer::kernels {

struct SumArguments {
  IterationState state;
  CheckNumber root;    // t of the exact check
  WordGrid held_grid;  // of a register, which may hold each word of the transform in two parts
  const std::int32_t* x;
  const std::int32_t* y;
  std::int32_t sign;
  std::int32_t* sum;  // is neither of them
};

// sum <- x + sign y, as one audited step of the exact check.
[[nodiscard]] cudaError_t launch_sum(cudaStream_t stream, const SumArguments& arguments);

// The number 1, and after its `length` words its tag.
[[nodiscard]] cudaError_t launch_one(cudaStream_t stream, std::int32_t* words,
                                     std::uint32_t length);

}  // namespace lehmer::kernels
