// The owner of a cuFFT plan: complex, FP64, in place, unscaled.
#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

#include <cstddef>
#include <cstdint>

#include "cuda/cufft_library.hpp"

namespace lehmer::cuda {

class FftPlan {
 public:
  enum class Direction { forward = CUFFT_FORWARD, inverse = CUFFT_INVERSE };

  FftPlan(cudaStream_t stream, std::uint32_t points);

  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

  // Overwrites work_bytes() of `work`.
  void transform(Direction direction, void* data, void* work) const;

 private:
  // A member of its own, so that a constructor that fails half-way releases it.
  struct Handle {
    Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { static_cast<void>(destroy(id)); }

    decltype(CufftLibrary::destroy) destroy;
    cufftHandle id{};
  };

  Handle handle_;
  std::size_t work_bytes_ = 0;
};

}  // namespace lehmer::cuda
