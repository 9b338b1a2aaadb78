#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

namespace lehmer::cuda {

// Throws a DeviceError that says what failed while `doing` what.
void check(cudaError_t status, const char* doing);
void check(cufftResult status, const char* doing);

}  // namespace lehmer::cuda
