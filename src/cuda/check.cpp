#include "cuda/check.hpp"

#include <string>

#include "base/errors.hpp"

namespace lehmer::cuda {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string needed_driver() {
  return "NVIDIA's driver for CUDA " + version_text(CUDART_VERSION) +
         " or later, from your system's packages or nvidia.com/drivers";
}

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  const auto message =
      std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice) {
    throw DeviceUnavailable(message +
                            ". This build has no code for the card: install a release "
                            "package, or build lehmer on the machine that has the card");
  }
  // A driver of the same major version starts, but lacks the newer calls and PTX.
  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorCallRequiresNewerDriver) {
    throw DeviceUnavailable(message + ". Install " + needed_driver());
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
