// The step between cuFFT's two transforms. In and out: N / 2 complex points in natural order.
#pragma once

#include <cuda_runtime.h>

#include "device/iteration_state.cuh"
#include "device/roots.cuh"

namespace lehmer::kernels {

// Multiplies by the spectrum `factor`, or squares if that is null.
[[nodiscard]] cudaError_t launch_pointwise(cudaStream_t stream, IterationState state, Roots roots,
                                           Complex* spectrum, const Complex* factor);

}  // namespace lehmer::kernels
