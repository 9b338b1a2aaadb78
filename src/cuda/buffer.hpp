// A typed, sized, move-only array in device memory, tied to the stream that works on it.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <span>
#include <vector>

#include "cuda/handles.hpp"

namespace lehmer::cuda {

template <class T>
class Buffer {
 public:
  // All zeros.
  Buffer(cudaStream_t stream, std::size_t size) : stream_(stream), size_(size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes()), "allocating device memory");
    memory_.reset(static_cast<T*>(memory));
    clear();
  }

  Buffer(cudaStream_t stream, const std::vector<T>& values) : Buffer(stream, values.size()) {
    write(values);
  }

  [[nodiscard]] T* data() { return memory_.get(); }
  [[nodiscard]] const T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void clear() { check(cudaMemsetAsync(data(), 0, bytes(), stream_), "clearing device memory"); }

  // CUDA has taken its copy of pageable memory by the time that this returns.
  void write(std::span<const T> values, std::size_t first = 0) {
    transfer(data() + first, values.data(), values.size_bytes(), cudaMemcpyHostToDevice);
  }

  // Waits for the stream.
  void read(std::span<T> values, std::size_t first = 0) const {
    wait_for(stream_);  // asleep; the copy would spin
    transfer(values.data(), data() + first, values.size_bytes(), cudaMemcpyDeviceToHost);
    wait_for(stream_);
  }

  // Fills this buffer.
  void copy_from(const Buffer& other, std::size_t first = 0) {
    if (&other != this) transfer(data(), other.data() + first, bytes(), cudaMemcpyDeviceToDevice);
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  void transfer(T* to, const T* from, std::size_t byte_count, cudaMemcpyKind kind) const {
    if (byte_count == 0) return;
    check(cudaMemcpyAsync(to, from, byte_count, kind, stream_), "copying device memory");
  }

  cudaStream_t stream_;
  std::size_t size_;
  Owner<T*, cudaFree> memory_;
};

}  // namespace lehmer::cuda
