#include "faults/device_memory.hpp"

#include <cuda_runtime.h>

namespace lehmer::faults {
namespace {

thread_local std::vector<Allocation> live;

}  // namespace

std::vector<Allocation> allocations() { return live; }

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the linker's names.
extern "C" {

decltype(cudaFree) __real_cudaFree;
cudaError_t __real_cudaMalloc(void** memory, std::size_t bytes);

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  const cudaError_t status = __real_cudaMalloc(memory, bytes);
  if (status == cudaSuccess) live.emplace_back(static_cast<std::uint32_t*>(*memory), bytes / 4);
  return status;
}

cudaError_t __wrap_cudaFree(void* memory) {
  std::erase_if(live, [&](Allocation allocation) { return allocation.data() == memory; });
  return __real_cudaFree(memory);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace lehmer::faults
