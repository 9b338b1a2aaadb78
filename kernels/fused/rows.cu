// The row pass: finishes the forward transform, multiplies, and starts the inverse one.
//
// A tile is row k and the conjugate of row -k. The same transform takes them to Z[f] and
// conj Z[-f] at the same index, which is what real_product.cuh needs.
#include <stdexcept>

#include "device/exact_check.cuh"
#include "device/real_product.cuh"
#include "fused/catalogue.hpp"
#include "fused/stages.cuh"
#include "fused/transfer.cuh"

namespace lehmer::kernels::fused {
namespace {

template <Shape S, RowJob Job>
LEHMER_DEVICE void pointwise_step(Tile<S>& tile, const Twiddles<S>& twiddles, Complex* factor,
                                  unsigned position) {
  InnerPair<S> pair(tile, position);
  const auto twist = twiddles.inward_inner(0, position);
  pair.transform_in(0, twist);
  pair.transform_in(1, twist);
  repeat<S.inner>([&](auto i) {
    Complex& a = pair.x[0][i];
    Complex& b = pair.x[1][i];
    const unsigned at = blockIdx.x * S.points() + 2 * i * S.positions() + position;
    if constexpr (Job == RowJob::prepare) {
      factor[at] = a;
      factor[at + S.positions()] = conj(b);
    } else {
      // The last power is the twist itself: the n-th root to the butterfly's lowest frequency.
      const Complex cross = cross_factor(
          twist.times(Twist<Radix{S.inner}>::powers - 1,
                      ConstantRoot<decltype(i)::value, S.inner, Direction::forward>{}));
      const MirrorPair product =
          Job == RowJob::square
              ? real_square({a, conj(b)}, cross)
              : real_product({a, conj(b)}, {factor[at], factor[at + S.positions()]}, cross);
      a = product.at;
      b = conj(product.mirror);
    }
  });
  if constexpr (Job != RowJob::prepare) {
    pair.transform_out(0);
    pair.transform_out(1);
  }
}

// A product takes one block more than there are tiles.
template <class Type, RowJob Job>
__global__ void __launch_bounds__(Type::threads, Type::blocks)
    rows(LEHMER_GRID_CONSTANT RowArguments arguments) {
  constexpr Shape shape = Type::shape;
  constexpr bool is_product = Job != RowJob::prepare;
  Tile<shape>& tile = Tile<shape>::of_block();
  const Twiddles<shape> twiddles(tile, arguments.twiddles);
  const Transfer<shape> transfer(tile, arguments, blockIdx.x);
  wait_for_previous_kernel();
  if (is_product && blockIdx.x == gridDim.x - 1) return ExactCheck(arguments.state).start_product();
  transfer.load([&] { twiddles.fetch(blockIdx.x); });
  transform_around<shape, true, is_product>(tile, twiddles, [&](unsigned position) {
    pointwise_step<shape, Job>(tile, twiddles, arguments.factor, position);
  });
  let_next_kernel_start();
  if constexpr (is_product) transfer.store();
}

template <std::size_t Index = 0>
RowPass<RowArguments> find_pass(const Shape& shape) {
  using Type = TypeOf<row_shapes[Index]>;
  if constexpr (Index + 1 < row_shapes.size()) {
    if (shape != Type::shape) return find_pass<Index + 1>(shape);
  }
  if (shape != Type::shape) throw std::invalid_argument("the catalogue lacks this shape");
  return {rows<Type, RowJob::square>, rows<Type, RowJob::prepare>, rows<Type, RowJob::multiply>};
}

}  // namespace

RowPass<RowArguments> row_pass(const Shape& shape) { return find_pass(shape); }

}  // namespace lehmer::kernels::fused
