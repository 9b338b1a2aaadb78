// The small kernels that join a GPU engine's operations to the exact check.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "device/iteration_state.cuh"

namespace lehmer::kernels {

// The S that a register or a multiplicand must have, as one word of device memory. The mark shows
// words that were zeroed along with it.
inline constexpr std::uint32_t tag_mark = 0x5A3C'96E1;

LEHMER_HOST_DEVICE std::int32_t tag_of(CheckNumber sum) {
  return static_cast<std::int32_t>(sum.form ^ tag_mark);
}

LEHMER_HOST_DEVICE CheckNumber sum_in(std::int32_t tag) {
  return {static_cast<std::uint32_t>(tag) ^ tag_mark};
}

struct Operation {
  enum class Kind { squarings, product, sum, difference };

  Kind kind;
  std::int32_t* tag;
  const std::int32_t* other_tag = nullptr;
  bool has_bits = false;
  ShiftedTwo two{};
  CheckedShift shift{};
};

// Before the operation's kernels, and after them. The second gives the register its new tag.
[[nodiscard]] cudaError_t launch_open(cudaStream_t stream, IterationState state,
                                      const Operation& operation);
[[nodiscard]] cudaError_t launch_close(cudaStream_t stream, IterationState state,
                                       std::int32_t* tag);

}  // namespace lehmer::kernels
