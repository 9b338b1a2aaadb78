// The sums are taken term by term. A transform across the operands would have fewer products, but
// would need room for as many weights as there are terms in the series.
#include "correlate/rings.cuh"
#include "device/exposure.cuh"
#include "device/intrinsics.cuh"

namespace lehmer::kernels {
namespace {

// Of a tile of sums. The terms of neighbouring sums overlap, so each step reads two points only.
template <class R, unsigned Pitch>
LEHMER_DEVICE void sum_tile(const typename R::Point* centre, const typename R::Factor* weights,
                            int count, typename R::Point (&sums)[R::tile]) {
  constexpr int tile = R::tile;
  constexpr std::ptrdiff_t pitch = Pitch;
  typename R::Point before[tile];
  typename R::Point after[tile];
  LEHMER_UNROLL
  for (int m = 0; m < tile; ++m) {
    before[m] = after[m] = centre[m * pitch];
    sums[m] = R::with_term({}, before[m], {}, weights[0]);
  }
  const auto step = [&](int i) {
    LEHMER_UNROLL
    for (int m = 1; m < tile; ++m) {
      before[tile - m] = before[tile - m - 1];
      after[m - 1] = after[m];
    }
    before[0] = centre[-i * pitch];
    after[tile - 1] = centre[(tile - 1 + i) * pitch];
    const typename R::Factor weight = weights[i * pitch];
    LEHMER_UNROLL
    for (int m = 0; m < tile; ++m) sums[m] = R::with_term(sums[m], before[m], after[m], weight);
  };
  // After as many steps as a tile has sums, the registers are back in their places. On sm_61,
  // which multiplies in halves, so many at once would spill.
  int i = 1;
  LEHMER_NO_UNROLL
  for (; LEHMER_ARCHITECTURE / 100 != 6 && i + tile <= count; i += tile) {
    LEHMER_UNROLL
    for (int j = 0; j < tile; ++j) step(i + j);
  }
  LEHMER_NO_UNROLL
  for (; i < count; ++i) step(i);
}

template <class Pairs>
__global__ void __launch_bounds__(CorrelationKernel<Pairs>::most_threads, 2)
    correlate(LEHMER_GRID_CONSTANT CorrelationArguments<Pairs> arguments) {
  using R = Ring<Pairs>;
  using Point = typename R::Point;
  using Factor = typename R::Factor;
  static_assert(sizeof(Point) == sizeof(Factor));
  constexpr unsigned pitch = R::lanes * R::planes;
  const Operands& operands = arguments.operands;
  auto* const weights = static_cast<Factor*>(dynamic_shared_memory());
  auto* const series = reinterpret_cast<Point*>(weights + operands.weights * pitch);

  // Spare lanes repeat the last pair.
  const unsigned lane = threadIdx.x % R::lanes;
  const std::uint32_t pair = (arguments.first_block + blockIdx.x) * R::lanes + lane;
  const R ring(arguments.pairs, min(pair, arguments.pairs.count - 1));
  const auto for_each_operand = [&](unsigned count, const auto& move) {
    for (unsigned i = threadIdx.x / R::lanes; i < count; i += blockDim.x / R::lanes) {
      move(i, i * pitch + lane * R::planes);
    }
  };

  for_each_operand(operands.weights, [&](unsigned i, unsigned at) {
    Point x[R::planes];
    ring.load(operands.starts[i], x);
    LEHMER_UNROLL
    for (unsigned plane = 0; plane < R::planes; ++plane) weights[at + plane] = R::factor(x[plane]);
  });
  // Four at a time, so that their loads overlap.
  constexpr unsigned run = 4;
  const unsigned runs = (operands.series() + run - 1) / run;
  for_each_operand(runs, [&](unsigned first, unsigned at) {
    Point x[run][R::planes];
    LEHMER_UNROLL
    for (unsigned j = 0; j < run; ++j) {
      const unsigned i = min(first + j * runs, operands.series() - 1);
      ring.load(operands.starts[operands.weights + i], x[j]);
    }
    LEHMER_UNROLL
    for (unsigned j = 0; j < run; ++j) {
      if (first + j * runs >= operands.series()) break;
      LEHMER_UNROLL
      for (unsigned plane = 0; plane < R::planes; ++plane) {
        series[at + j * runs * pitch + plane] = x[j][plane];
      }
    }
  });
  __syncthreads();
  expose_shared_memory(weights, (operands.weights + operands.series()) * pitch * sizeof(Point));

  // Sum m takes the place of term m, which no later round reads.
  const unsigned round = blockDim.x / pitch * R::tile;
  for (unsigned start = 0; start < operands.sums; start += round) {
    const unsigned first = start + threadIdx.x / pitch * R::tile;
    const bool has_tile = first < min(start + round, operands.sums);
    Point* const own = series + (first * pitch + threadIdx.x % pitch);
    Point sums[R::tile]{};
    if (has_tile) {
      sum_tile<R, pitch>(own + (operands.weights - 1) * pitch, weights + threadIdx.x % pitch,
                         static_cast<int>(operands.weights), sums);
    }
    __syncthreads();
    LEHMER_UNROLL
    for (unsigned m = 0; m < R::tile; ++m) {
      if (has_tile) own[std::size_t{m} * pitch] = sums[m];
    }
  }
  __syncthreads();

  if (pair >= arguments.pairs.count) return;
  for_each_operand(operands.sums, [&](unsigned i, unsigned at) {
    Point x[R::planes];
    LEHMER_UNROLL
    for (unsigned plane = 0; plane < R::planes; ++plane) x[plane] = series[at + plane];
    ring.store(operands.starts[operands.weights + operands.series() + i], x);
  });
}

}  // namespace

template <class Pairs>
CorrelationKernel<Pairs> correlation_kernel() {
  using R = Ring<Pairs>;
  return {correlate<Pairs>, R::lanes, R::planes, R::tile, sizeof(typename R::Point)};
}

template CorrelationKernel<ComplexPairs> correlation_kernel();
template CorrelationKernel<FieldPairs<ntt::M61>> correlation_kernel();
template CorrelationKernel<FieldPairs<ntt::M31>> correlation_kernel();
template CorrelationKernel<Tags> correlation_kernel();

}  // namespace lehmer::kernels
