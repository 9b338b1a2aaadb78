// The row pass: finishes the forward transform, multiplies, and starts the inverse one.
#include "device/exact_check.cuh"
#include "ntt/row_part.cuh"
#include "ntt/stages.cuh"

namespace lehmer::kernels::ntt {
namespace {

// A row that is too long for a block's registers is first split into parts, in place.
template <RowJob Job, bool IsFull, class F>
LEHMER_DEVICE void transform_row(const FieldArguments<F>& field, const Shape& shape,
                                 unsigned row_tile) {
  const StoredPoints<F> stored(field.points + row_tile * shape.pitch());
  const Subtrees tree{2 * shape.columns(), shape.log_columns + 1, shape.band_row(row_tile)};
  const unsigned log_parts = IsFull ? shape.log_parts : 0;
  if (log_parts != 0) {
    outer_stage<Direction::forward>(stored, tree, log_parts, field.twiddles);
    __syncthreads();
  }
  LEHMER_NO_UNROLL
  for (unsigned number = 0; number >> log_parts == 0; ++number) {
    RowPart<F, IsFull> part(field, shape, row_tile, number);
    part.load();
    part.forward();
    part.template pointwise<Job>();
    if constexpr (Job != RowJob::prepare) part.inverse();
    if (log_parts != 0) __syncthreads();
  }
  if (Job != RowJob::prepare && log_parts != 0) {
    outer_stage<Direction::inverse>(stored, tree, log_parts, field.twiddles);
  }
}

// A block takes one tile in one field. A quarter of the short jobs of M31 come first, which puts a
// multiprocessor's blocks out of step. The rest come last, and fill the gaps. A product takes one
// block more. Short rows would spill within the usual limit on registers.
template <RowJob Job, bool IsFull>
__global__ void __launch_bounds__(IsFull ? resident_threads : 384, 1)
    rows(LEHMER_GRID_CONSTANT Arguments arguments) {
  const Shape& shape = arguments.shape;
  const unsigned tiles = shape.row_tiles();
  if (Job != RowJob::prepare && blockIdx.x == 2 * tiles)
    return ExactCheck(arguments.state).start_product();
  const unsigned job = wrapped(blockIdx.x + 2 * tiles - tiles / 4, 2 * tiles);
  if (job < tiles) {
    transform_row<Job, IsFull>(arguments.m61, shape, job);
  } else {
    transform_row<Job, IsFull>(arguments.m31, shape, job - tiles);
  }
}

template <bool IsFull>
RowPass<Arguments> pass_for() {
  return {rows<RowJob::square, IsFull>, rows<RowJob::prepare, IsFull>,
          rows<RowJob::multiply, IsFull>};
}

}  // namespace

RowPass<Arguments> row_pass(const Shape& shape) {
  return shape.row_warps() == 8 ? pass_for<true>() : pass_for<false>();
}

}  // namespace lehmer::kernels::ntt
