// The row pass: finishes the forward transform, multiplies, and starts the inverse one.
//
// A tile is a row and the conjugate of its mirror. They belong to the same node of the tree, so the
// same twists take them to the two lines that pointwise.cuh needs.
#include "device/exact_check.cuh"
#include "device/intrinsics.cuh"
#include "ntt/pointwise.cuh"
#include "ntt/stages.cuh"

namespace lehmer::kernels::ntt {
namespace {

// The pointwise step takes four points of both lines.
constexpr unsigned log_leaf_points = 3;

// `first_leaves` counts the jobs of the row's earlier parts.
template <RowJob Job, class F>
LEHMER_DEVICE void pointwise_step(const SharedPoints<F>& tile, const FieldArguments<F>& field,
                                  const Shape& shape, unsigned row_tile, unsigned first_leaves) {
  const Gaussian<F> row_root = field.row_roots[shape.band_row(row_tile)];
  const unsigned row_jobs = shape.columns() / Leaves<F>::size;
  for_each_job(row_jobs >> shape.log_parts, [&](unsigned job) {
    // W is multiplicative in the bits of a node's number.
    const unsigned node = first_leaves + job;
    Leaves<F> leaves(times(row_root, field.twiddles[twiddle_index(node, 2)]));
    LEHMER_UNROLL
    for (unsigned i = 0; i < Leaves<F>::size; ++i) {
      leaves.a[i] = tile.at(job << log_leaf_points, 2 * i);
      leaves.b[i] = tile.at(job << log_leaf_points, 2 * i + 1);
    }
    leaves.template transform<Direction::forward>();
    LEHMER_UNROLL
    for (unsigned i = 0; i < Leaves<F>::size; ++i) {
      const unsigned at = ((row_tile << log_leaf_points) + 2 * i) * row_jobs + node;
      if constexpr (Job == RowJob::prepare) {
        field.factor[at] = leaves.a[i];
        field.factor[at + row_jobs] = leaves.b[i];
      } else if constexpr (Job == RowJob::multiply) {
        leaves.multiply_at(i, field.factor[at], field.factor[at + row_jobs]);
      } else {
        leaves.square_at(i);
      }
    }
    if constexpr (Job != RowJob::prepare) {
      leaves.template transform<Direction::inverse>();
      LEHMER_UNROLL
      for (unsigned i = 0; i < Leaves<F>::size; ++i) {
        tile.at(job << log_leaf_points, 2 * i) = leaves.a[i];
        tile.at(job << log_leaf_points, 2 * i + 1) = leaves.b[i];
      }
    }
  });
}

// The outer stages read and write device memory, and the others stay in shared memory.
template <RowJob Job, class F>
LEHMER_DEVICE void transform_part(const FieldArguments<F>& field, const Shape& shape,
                                  unsigned row_tile, unsigned part) {
  const unsigned log_points = shape.log_part_points();
  const StoredPoints<F> stored(field.points + row_tile * shape.pitch() + (part << log_points));
  const SharedPoints<F> tile(dynamic_shared_memory());
  const Subtrees tree{1U << log_points, log_points,
                      (shape.band_row(row_tile) << shape.log_parts) + part};
  const unsigned log_outer = log_outer_stride(tree, log_leaf_points);

  outer_stage<Direction::forward>(stored, tile, tree, log_outer, field.twiddles);
  inner_stages<Direction::forward>(log_outer, log_leaf_points, [&](unsigned log_stride) {
    stage<Direction::forward, 3>(tile, tile, tree, log_stride, field.twiddles);
  });
  expose_shared_memory(dynamic_shared_memory(), sizeof(Gaussian<F>) << log_points);
  pointwise_step<Job>(tile, field, shape, row_tile, part << (log_points - log_leaf_points));
  if constexpr (Job != RowJob::prepare) {
    inner_stages<Direction::inverse>(log_outer, log_leaf_points, [&](unsigned log_stride) {
      stage<Direction::inverse, 3>(tile, tile, tree, log_stride, field.twiddles);
    });
    outer_stage<Direction::inverse>(tile, stored, tree, log_outer, field.twiddles);
  }
  __syncthreads();
}

// A row that is too long for shared memory is first split into parts, in place.
template <RowJob Job, class F>
LEHMER_DEVICE void transform_row(const FieldArguments<F>& field, const Shape& shape,
                                 unsigned row_tile) {
  const StoredPoints<F> stored(field.points + row_tile * shape.pitch());
  const Subtrees tree{2 * shape.columns(), shape.log_columns + 1, shape.band_row(row_tile)};
  if (shape.log_parts != 0) {
    outer_stage<Direction::forward>(stored, stored, tree, shape.log_part_points(), field.twiddles);
    __syncthreads();
  }
  LEHMER_NO_UNROLL
  for (unsigned part = 0; part >> shape.log_parts == 0; ++part) {
    transform_part<Job>(field, shape, row_tile, part);
  }
  if (Job != RowJob::prepare && shape.log_parts != 0) {
    outer_stage<Direction::inverse>(stored, stored, tree, shape.log_part_points(), field.twiddles);
  }
}

// A block takes one tile in one field. A quarter of the short jobs of M31 come first, which puts a
// multiprocessor's blocks out of step. The rest come last, and fill the gaps. A product takes one
// block more.
template <RowJob Job>
__global__ void __launch_bounds__(resident_threads, 1)
    rows(const __grid_constant__ Arguments arguments) {
  const Shape& shape = arguments.shape;
  const unsigned tiles = shape.row_tiles();
  if (Job != RowJob::prepare && blockIdx.x == 2 * tiles)
    return ExactCheck(arguments.state).start_product();
  const unsigned job = wrapped(blockIdx.x + 2 * tiles - tiles / 4, 2 * tiles);
  if (job < tiles) {
    transform_row<Job>(arguments.m61, shape, job);
  } else {
    transform_row<Job>(arguments.m31, shape, job - tiles);
  }
}

}  // namespace

RowPass<Arguments> row_pass() {
  return {rows<RowJob::square>, rows<RowJob::prepare>, rows<RowJob::multiply>};
}

}  // namespace lehmer::kernels::ntt
