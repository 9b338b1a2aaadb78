// A kernel with one argument and a large shared memory, ready to launch on the current device.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "cuda/check.hpp"

namespace lehmer::cuda {

template <class Arguments>
class Kernel {
 public:
  Kernel(void (*function)(Arguments), std::uint32_t threads, std::size_t shared_bytes)
      : function_(function), threads_(threads), shared_bytes_(shared_bytes) {
    const auto* const entry = reinterpret_cast<const void*>(function);
    check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "reserving shared memory");
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
    is_for_hopper_ = attributes.ptxVersion >= 90;
  }

  // What the code was compiled for, which may be older than the card.
  [[nodiscard]] bool is_for_hopper() const { return is_for_hopper_; }

  // Hopper code may start before the previous kernel has ended, and must wait for it itself.
  void launch(cudaStream_t stream, std::uint32_t blocks, const Arguments& arguments) const {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(blocks);
    config.blockDim = dim3(threads_);
    config.dynamicSmemBytes = shared_bytes_;
    config.stream = stream;
    config.attrs = &overlap;
    config.numAttrs = is_for_hopper_ ? 1 : 0;
    check(cudaLaunchKernelEx(&config, function_, arguments), "launching a kernel");
  }

 private:
  void (*function_)(Arguments);
  std::uint32_t threads_;
  std::size_t shared_bytes_;
  bool is_for_hopper_ = false;
};

}  // namespace lehmer::cuda
