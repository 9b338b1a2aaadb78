#include "cuda/kernel.hpp"

#include <algorithm>
#include <mutex>

#include "cuda/handles.hpp"

namespace lehmer::cuda {

Block within_geforce_limits(Block block) {
  constexpr std::size_t reserved = 1024;  // by the driver, for each block
  constexpr std::size_t most_blocks = 16;
  const std::size_t blocks = std::min({(100 << 10) / (block.shared_bytes + reserved),
                                       std::size_t{1536} / block.threads, most_blocks});
  const int bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  block.shared_bytes = std::max(block.shared_bytes, bytes / blocks / 128 * 128 - reserved);
  block.starves_l1 = true;
  return block;
}

// The allowance is the kernel's, and engines of several lengths may share a kernel. So it only
// ever grows.
cudaFuncAttributes load_kernel(const void* kernel, const Block& block) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  if (const auto bytes = static_cast<int>(block.shared_bytes);
      attributes.maxDynamicSharedSizeBytes < bytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "reserving shared memory");
  }
  if (block.starves_l1) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 100),
          "reserving shared memory");
  }
  return attributes;
}

}  // namespace lehmer::cuda
