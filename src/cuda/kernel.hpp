// A kernel with one argument and a large shared memory, ready to launch on the current device.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "cuda/check.hpp"

namespace lehmer::cuda {

// Hopper code may start before the previous kernel has ended, if it waits for that itself.
enum class Start { in_turn, early_on_hopper };

struct Block {
  std::uint32_t threads;
  std::size_t shared_bytes;
  Start start;
  bool starves_l1 = false;  // the multiprocessor gives all that it can to shared memory
};

// The same block, held to what a multiprocessor of sm_86, sm_89 or sm_120 has: 100 KiB of shared
// memory, 28 KiB of L1 and 1,536 threads. It is padded, so that no more fit the current device.
Block within_geforce_limits(Block block);

// Allows the kernel the block's shared memory at least, and returns its attributes.
cudaFuncAttributes load_kernel(const void* kernel, const Block& block);

template <class Arguments>
class Kernel {
 public:
  Kernel(void (*function)(Arguments), const Block& block)
      : function_(function),
        block_(block),
        attributes_(load_kernel(reinterpret_cast<const void*>(function), block)) {}

  // What the code was compiled for, which may be older than the card.
  [[nodiscard]] bool is_for_hopper() const { return attributes_.ptxVersion >= 90; }

  void launch(cudaStream_t stream, std::uint32_t blocks, const Arguments& arguments) const {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(blocks);
    config.blockDim = dim3(block_.threads);
    config.dynamicSmemBytes = block_.shared_bytes;
    config.stream = stream;
    config.attrs = &overlap;
    config.numAttrs = block_.start == Start::early_on_hopper && is_for_hopper() ? 1 : 0;
    check(cudaLaunchKernelEx(&config, function_, arguments), "launching a kernel");
  }

 private:
  void (*function_)(Arguments);
  Block block_;
  cudaFuncAttributes attributes_;
};

}  // namespace lehmer::cuda
