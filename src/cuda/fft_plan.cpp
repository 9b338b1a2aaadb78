#include "cuda/fft_plan.hpp"

#include "cuda/check.hpp"

namespace lehmer::cuda {

FftPlan::Handle::Handle() : destroy(cufft().destroy) {
  check(cufft().create(&id), "creating a plan");
}

FftPlan::FftPlan(cudaStream_t stream, std::uint32_t points) {
  check(cufft().set_auto_allocation(handle_.id, 0), "planning");
  check(cufft().make_plan_1d(handle_.id, static_cast<int>(points), CUFFT_Z2Z, 1, &work_bytes_),
        "planning");
  check(cufft().set_stream(handle_.id, stream), "planning");
}

void FftPlan::transform(Direction direction, void* data, void* work) const {
  auto* const points = static_cast<cufftDoubleComplex*>(data);
  check(cufft().set_work_area(handle_.id, work), "setting the work area");
  check(cufft().exec_z2z(handle_.id, points, points, static_cast<int>(direction)), "transforming");
}

}  // namespace lehmer::cuda
