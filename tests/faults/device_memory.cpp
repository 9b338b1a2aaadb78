#include "faults/device_memory.hpp"

#include <cuda_runtime.h>

#include <optional>
#include <utility>

namespace lehmer::faults {
namespace {

thread_local std::vector<Allocation> live;
thread_local std::optional<std::size_t> bit_in_copy;

}  // namespace

std::vector<Allocation> allocations() { return live; }

void flip_in_next_copy_to_host(std::size_t bit) { bit_in_copy = bit; }

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the linker's names.
extern "C" {

decltype(cudaFree) __real_cudaFree;
decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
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

// A copy to pageable memory is complete when the call returns.
cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaError_t status = __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
  if (bit_in_copy && kind == cudaMemcpyDeviceToHost && bytes == live.back().size_bytes()) {
    const std::size_t bit = *std::exchange(bit_in_copy, std::nullopt) % (8 * bytes);
    static_cast<std::byte*>(to)[bit / 8] ^= std::byte{1} << bit % 8;
  }
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace lehmer::faults
