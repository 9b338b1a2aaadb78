#include "cuda/tensor_map.hpp"

#include <cuda.h>
#include <cuda_runtime.h>

#include <array>

#include "cuda/check.hpp"

namespace lehmer::cuda {

void describe_boxes(void* map, void* array, Extent extent, std::uint32_t pitch, Extent box) {
  // Asking the runtime for the driver's function lets the program start where there is no driver.
  void* function = nullptr;
  constexpr unsigned first_version = 12000;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, first_version,
                                         cudaEnableDefault),
        "finding the copy engine");
  const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  const std::array<cuuint64_t, 2> sizes{extent.width, extent.height};
  const cuuint64_t pitch_bytes = pitch * sizeof(double);
  const std::array<cuuint32_t, 2> box_sizes{box.width, box.height};
  const std::array<cuuint32_t, 2> steps{1, 1};
  if (encode == nullptr || encode(static_cast<CUtensorMap*>(map), CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
                                  2, array, sizes.data(), &pitch_bytes, box_sizes.data(),
                                  steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                                  CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    check(cudaErrorInvalidValue, "describing an array to the copy engine");
  }
}

}  // namespace lehmer::cuda
