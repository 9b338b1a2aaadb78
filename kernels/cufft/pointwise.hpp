// The step between cuFFT's two transforms. In and out: N / 2 complex points in natural order.
#pragma once

#include <cuda_runtime.h>

#include "device/iteration_state.cuh"
#include "device/roots.cuh"

namespace lehmer::kernels {

// A multiplicand. With none, the data is squared.
struct Factor {
  const Complex* spectrum = nullptr;
  const CheckSum* sum = nullptr;
};

// Multiplies, advances the subtrahend, and tells the product check what to expect.
[[nodiscard]] cudaError_t launch_pointwise(cudaStream_t stream, IterationState state, Roots roots,
                                           Complex* spectrum, Factor factor);

}  // namespace lehmer::kernels
