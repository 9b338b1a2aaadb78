#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

#include <string>

namespace lehmer::cuda {

// 13.0 for 13000.
std::string version_text(int version);

// What to install so that this build can run, as a noun phrase.
std::string needed_driver();

// Throws a DeviceError that says what failed while `doing` what.
void check(cudaError_t status, const char* doing);
void check(cufftResult status, const char* doing);

}  // namespace lehmer::cuda
