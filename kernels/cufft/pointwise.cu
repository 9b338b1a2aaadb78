#include "cufft/pointwise.hpp"
#include "device/real_product.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

constexpr std::uint32_t threads = 256;

// Thread k takes points k and n - k. Points 0 and n / 2 are their own mirrors.
__global__ void __launch_bounds__(threads)
    pointwise(IterationState state, Roots roots, Complex* spectrum, Factor factor) {
  const std::uint32_t points = state.grid.length / 2;
  const std::uint32_t k = blockIdx.x * threads + threadIdx.x;
  if (k > points / 2) return;
  const std::uint32_t mirror = k == 0 ? 0 : points - k;

  const MirrorPair x{spectrum[k], spectrum[mirror]};
  const Complex cross = cross_factor(roots(k));
  const MirrorPair product =
      factor.spectrum == nullptr
          ? real_square(x, cross)
          : real_product(x, {factor.spectrum[k], factor.spectrum[mirror]}, cross);
  spectrum[mirror] = product.mirror;
  spectrum[k] = product.at;

  if (k != 0) return;
  state.audit->two.advance(state.grid);
  ProductCheck& check = state.audit->product;
  check.expect_product_with(factor.sum == nullptr ? check.operand : *factor.sum);
}

}  // namespace

cudaError_t launch_pointwise(cudaStream_t stream, IterationState state, Roots roots,
                             Complex* spectrum, Factor factor) {
  return launch(pointwise, blocks_for(state.grid.length / 4 + 1, threads), threads, stream, state,
                roots, spectrum, factor);
}

}  // namespace lehmer::kernels
