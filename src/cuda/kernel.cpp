#include "cuda/kernel.hpp"

#include <mutex>

namespace lehmer::cuda {

// The allowance is the kernel's, and engines of several lengths may share a kernel. So it only
// ever grows.
cudaFuncAttributes load_kernel(const void* kernel, std::size_t shared_bytes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  if (const auto bytes = static_cast<int>(shared_bytes);
      attributes.maxDynamicSharedSizeBytes < bytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "reserving shared memory");
  }
  return attributes;
}

}  // namespace lehmer::cuda
