#include "cuda/fft_plan.hpp"

#include "cuda/check.hpp"

namespace lehmer::cuda {

FftPlan::Handle::Handle() { check(cufftCreate(&id), "creating a plan"); }

FftPlan::FftPlan(cudaStream_t stream, std::uint32_t points) {
  check(cufftSetAutoAllocation(handle_.id, 0), "planning");
  check(cufftMakePlan1d(handle_.id, static_cast<int>(points), CUFFT_Z2Z, 1, &work_bytes_),
        "planning");
  check(cufftSetStream(handle_.id, stream), "planning");
}

void FftPlan::transform(Direction direction, void* data, void* work) const {
  auto* const points = static_cast<cufftDoubleComplex*>(data);
  check(cufftSetWorkArea(handle_.id, work), "setting the work area");
  check(cufftExecZ2Z(handle_.id, points, points, static_cast<int>(direction)), "transforming");
}

}  // namespace lehmer::cuda
