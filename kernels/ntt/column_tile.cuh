// Two neighbouring columns in both fields, in a block's shared memory: their way from and to the
// matrix, and their transforms. Point 2 row + column is in that row of the tile.
#pragma once

#include "device/intrinsics.cuh"
#include "ntt/stages.cuh"

namespace lehmer::kernels::ntt {

class ColumnTile {
 public:
  LEHMER_DEVICE explicit ColumnTile(const Arguments& arguments)
      : m61(after(0)),
        m31(after(arguments.shape.column_points() * Shape::m61_bytes)),
        arguments_(arguments),
        shape_(arguments.shape) {}

  [[nodiscard]] LEHMER_DEVICE std::uint32_t& ticket() const {
    return *reinterpret_cast<std::uint32_t*>(after(shape_.column_bytes() - sizeof(std::uint32_t)));
  }

  // Several loads are in flight at once.
  LEHMER_DEVICE void load(unsigned index) const {
    constexpr unsigned batch = 4;
    const unsigned last = shape_.row_tiles() - 1;
    LEHMER_NO_UNROLL
    for (unsigned first = threadIdx.x / run_cells; first <= last; first += batch * run_step()) {
      Gaussian<M61> of_m61[batch];
      Gaussian<M31> of_m31[batch];
      LEHMER_UNROLL
      for (unsigned i = 0; i < batch; ++i) {
        const unsigned at = in_matrix(index, min(first + i * run_step(), last));
        of_m61[i] = arguments_.m61.points[at];
        of_m31[i] = arguments_.m31.points[at];
      }
      LEHMER_UNROLL
      for (unsigned i = 0; i < batch; ++i) {
        const unsigned run = first + i * run_step();
        const Gaussian<M61> in_m61 = converted(run, of_m61[i]);
        const Gaussian<M31> in_m31 = converted(run, of_m31[i]);
        const unsigned place = in_tile(run);
        // A row that is its own mirror is on both sides.
        const bool repeats = (mirror_mask(run) | (is_mirror() ? 0 : 1)) == 0;
        if (repeats || run > last) continue;
        m61.at(place) = in_m61;
        m31.at(place) = in_m31;
      }
    }
  }

  // After a barrier.
  LEHMER_DEVICE void store(unsigned index) const {
    LEHMER_NO_UNROLL
    for (unsigned run = threadIdx.x / run_cells; run < shape_.row_tiles(); run += run_step()) {
      const unsigned at = in_matrix(index, run);
      arguments_.m61.points[at] = converted(run, m61.at(in_tile(run)));
      arguments_.m31.points[at] = converted(run, m31.at(in_tile(run)));
    }
  }

  // Both directions begin and end with a barrier.
  template <Direction D>
  LEHMER_DEVICE void transform() const {
    constexpr unsigned log_last = 1;
    const Subtrees bands{shape_.column_points(), shape_.log_band_rows + 1, 0};
    const unsigned log_outer = log_outer_stride(bands, log_last);
    const auto outer = [&] {
      outer_stage<D>(m61, m61, bands, log_outer, NoTwist{});
      outer_stage<D>(m31, m31, bands, log_outer, NoTwist{});
    };
    __syncthreads();
    if constexpr (D == Direction::forward) {
      transform_across_bands<D>();
      outer();
    }
    inner_stages<D>(log_outer, log_last, [&](unsigned log_stride) {
      stage<D, 3>(m61, m61, bands, log_stride, arguments_.m61.twiddles);
      stage<D, 3>(m31, m31, bands, log_stride, arguments_.m31.twiddles);
    });
    if constexpr (D == Direction::inverse) outer();
    __syncthreads();
    if constexpr (D == Direction::inverse) transform_across_bands<D>();
  }

  SharedPoints<M61> m61;
  SharedPoints<M31> m31;

 private:
  // In the matrix the tile is a run of cells from each row tile: for both columns, the leading
  // row's side and then the mirror's. A thread keeps to one cell of the runs.
  static constexpr unsigned run_cells = 4;

  static LEHMER_DEVICE char* after(unsigned bytes) {
    return static_cast<char*>(dynamic_shared_memory()) + bytes;
  }

  static LEHMER_DEVICE unsigned run_step() { return blockDim.x / run_cells; }
  static LEHMER_DEVICE bool is_mirror() { return threadIdx.x % 2 == 1; }

  [[nodiscard]] LEHMER_DEVICE unsigned in_matrix(unsigned index, unsigned run) const {
    return run * shape_.pitch() + index * run_cells + threadIdx.x % run_cells;
  }

  // A row's mirror has the conjugate root. Within the band, all but their highest bits differ.
  [[nodiscard]] LEHMER_DEVICE unsigned mirror_mask(unsigned run) const {
    return mask_below_top((shape_.leading_row(run) & (shape_.band_rows() - 1)) | 1);
  }

  [[nodiscard]] LEHMER_DEVICE unsigned in_tile(unsigned run) const {
    const unsigned flips = mirror_mask(run) & (is_mirror() ? ~0U : 0);
    return 2 * (shape_.leading_row(run) ^ flips) + threadIdx.x / 2 % 2;
  }

  // Between a point of the tile and its form in the matrix, either way.
  template <class F>
  static LEHMER_DEVICE Gaussian<F> converted(unsigned run, Gaussian<F> point) {
    return toggle_mark(Gaussian<F>{point.re, (is_mirror() ? -point.im : point.im).reduced()}, run);
  }

  template <Direction D>
  LEHMER_DEVICE void transform_across_bands() const {
    if (shape_.odd == 9) {
      across_bands<D, 9>();
    } else if (shape_.odd % 3 == 0) {
      across_bands<D, 3>();
    }
    if (shape_.odd % 7 == 0) across_bands<D, 7>();
  }

  template <Direction D, unsigned Size>
  LEHMER_DEVICE void across_bands() const {
    odd_stage<D, Size>(m61, shape_);
    odd_stage<D, Size>(m31, shape_);
    __syncthreads();
  }

  const Arguments& arguments_;
  const Shape& shape_;
};

}  // namespace lehmer::kernels::ntt
