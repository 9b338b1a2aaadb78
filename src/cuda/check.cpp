#include "cuda/check.hpp"

#include <string>

#include "base/errors.hpp"

namespace lehmer::cuda {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  const auto message =
      std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice) {
    throw DeviceUnavailable(message + ". Build lehmer again on the machine that has this card");
  }
  if (status == cudaErrorMemoryAllocation) throw OutOfDeviceMemory(message);
  throw DeviceError(message);
}

void check(cufftResult status, const char* doing) {
  if (status == CUFFT_SUCCESS) return;
  const auto start = std::string("cuFFT failed while ") + doing + ": ";
  if (status == CUFFT_ALLOC_FAILED) throw OutOfDeviceMemory(start + "out of memory");
  throw DeviceError(start + "cufftResult " + std::to_string(status));
}

}  // namespace lehmer::cuda
