#include "cufft/pointwise.hpp"
#include "device/exact_check.cuh"
#include "device/real_product.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

constexpr std::uint32_t threads = 256;

// After the first block, thread k takes points k and n - k. Points 0 and n / 2 are their own
// mirrors.
__global__ void __launch_bounds__(threads)
    pointwise(IterationState state, Roots roots, Complex* spectrum, const Complex* factor) {
  if (blockIdx.x == 0) return ExactCheck(state).start_product();
  const std::uint32_t points = state.grid.length / 2;
  const std::uint32_t k = (blockIdx.x - 1) * threads + threadIdx.x;
  if (k > points / 2) return;
  const std::uint32_t mirror = k == 0 ? 0 : points - k;

  const MirrorPair x{spectrum[k], spectrum[mirror]};
  const Complex cross = cross_factor(roots(k));
  const MirrorPair product = factor == nullptr
                                 ? real_square(x, cross)
                                 : real_product(x, {factor[k], factor[mirror]}, cross);
  spectrum[mirror] = product.mirror;
  spectrum[k] = product.at;
}

}  // namespace

cudaError_t launch_pointwise(cudaStream_t stream, IterationState state, Roots roots,
                             Complex* spectrum, const Complex* factor) {
  return launch(pointwise, blocks_for(state.grid.length / 4 + 1, threads) + 1, threads, stream,
                state, roots, spectrum, factor);
}

}  // namespace lehmer::kernels
