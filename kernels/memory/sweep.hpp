// One round of the memory test.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "memory/pattern.hpp"

namespace lehmer::kernels {

struct SweepFaults {
  std::uint64_t words;
  std::uint64_t bits;
};

struct Sweep {
  static constexpr std::uint32_t threads_per_block = 256;

  std::uint64_t* words;
  std::size_t count;
  SweepFaults* faults;  // one for each thread, added to
  std::uint32_t blocks;
  MemoryPattern pattern;
};

// Writes round 0.
[[nodiscard]] cudaError_t launch_fill(cudaStream_t stream, Sweep sweep);

// Compares with `round`, and writes the round after it.
[[nodiscard]] cudaError_t launch_sweep(cudaStream_t stream, Sweep sweep, std::uint32_t round);

}  // namespace lehmer::kernels
