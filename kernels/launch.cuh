// A kernel launch as a plain function call that returns its status.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace lehmer::kernels {

constexpr std::uint32_t blocks_for(std::uint32_t items, std::uint32_t items_per_block) {
  return (items + items_per_block - 1) / items_per_block;
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), std::uint32_t blocks, std::uint32_t threads,
                   cudaStream_t stream, Arguments... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(blocks);
  config.blockDim = dim3(threads);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace lehmer::kernels
