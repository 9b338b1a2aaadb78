#include <cufft.h>

#include <cstdlib>
#include <numbers>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "cuda/cufft_library.hpp"

using Point = std::complex<long double>;

struct EmulatedPlan {
  std::vector<Point> roots;
  cudaStream_t stream = nullptr;
  cufftDoubleComplex* work = nullptr;
};

namespace {

// Cooley-Tukey by the least prime factor, in extended precision.
// NOLINTNEXTLINE(misc-no-recursion)
void transform(const std::vector<Point>& roots, int direction, const cufftDoubleComplex* in,
               std::size_t stride, Point* out) {
  const std::size_t n = roots.size() / stride;
  if (n == 1) {
    *out = *in;
    return;
  }
  std::size_t radix = 2;
  while (n % radix != 0) ++radix;
  const std::size_t part = n / radix;
  for (std::size_t r = 0; r < radix; ++r) {
    transform(roots, direction, in + r * stride, stride * radix, out + r * part);
  }
  std::vector<Point> column(radix);
  for (std::size_t k = 0; k < part; ++k) {
    for (std::size_t r = 0; r < radix; ++r) column[r] = out[r * part + k];
    for (std::size_t f = k; f < n; f += part) {
      out[f] = column[0];
      for (std::size_t r = 1; r < radix; ++r) {
        const Point root = roots[r * f % n * stride];
        out[f] += column[r] * (direction == CUFFT_INVERSE ? root : conj(root));
      }
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
cufftResult cufftGetVersion(int* version) {
  *version = 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle* plan) {
  *plan = new EmulatedPlan;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
  delete plan;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle /*plan*/, int /*automatic*/) {
  return CUFFT_SUCCESS;
}

cufftResult cufftMakePlan1d(cufftHandle plan, int points, cufftType /*type*/, int /*batch*/,
                            std::size_t* work_bytes) {
  for (int k = 0; k < points; ++k) {
    plan->roots.push_back(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * k / points));
  }
  *work_bytes = plan->roots.size() * sizeof(cufftDoubleComplex);
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  plan->stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* work) {
  plan->work = static_cast<cufftDoubleComplex*>(work);
  return CUFFT_SUCCESS;
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                         int direction) {
  emulator::enqueue(plan->stream, [=, work = plan->work] {
    // The input goes through the work area, so an overlap with live data shows.
    std::copy_n(in, plan->roots.size(), work);
    std::vector<Point> result(plan->roots.size());
    transform(plan->roots, direction, work, 1, result.data());
    std::copy(result.begin(), result.end(), out);
  });
  return CUFFT_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

const lehmer::cuda::CufftLibrary& lehmer::cuda::cufft() {
  const char* const setup = std::getenv("EMULATE_SETUP");
  if (setup != nullptr && std::string_view(setup) == "no-cufft") throw FileError("no such file");
  static constexpr CufftLibrary library{cufftGetVersion,        cufftCreate,     cufftDestroy,
                                        cufftSetAutoAllocation, cufftMakePlan1d, cufftSetStream,
                                        cufftSetWorkArea,       cufftExecZ2Z};
  return library;
}
