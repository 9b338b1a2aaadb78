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
    constexpr unsigned batch = 5;
    LEHMER_NO_UNROLL
    for (unsigned first = threadIdx.x; first < cells(); first += batch * blockDim.x) {
      Gaussian<M61> of_m61[batch];
      Gaussian<M31> of_m31[batch];
      unsigned places[batch];
      const auto is_left = [&](unsigned i) { return first + i * blockDim.x < cells(); };
      LEHMER_UNROLL
      for (unsigned i = 0; i < batch; ++i) {
        const unsigned cell = is_left(i) ? first + i * blockDim.x : first;
        of_m61[i] = arguments_.m61.points[in_matrix(index, cell)];
        of_m31[i] = arguments_.m31.points[in_matrix(index, cell)];
        places[i] = arguments_.cell_places[cell];
      }
      LEHMER_UNROLL
      for (unsigned i = 0; i < batch; ++i) {
        const Gaussian<M61> in_m61 = from_matrix(of_m61[i]);
        const Gaussian<M31> in_m31 = from_matrix(of_m31[i]);
        if (!is_left(i) || places[i] >= shape_.column_points()) continue;
        m61.at(places[i]) = in_m61;
        m31.at(places[i]) = in_m31;
      }
    }
  }

  // After a barrier. A damaged table must not lead outside the tile.
  LEHMER_DEVICE void store(unsigned index) const {
    LEHMER_NO_UNROLL
    for (unsigned cell = threadIdx.x; cell < cells(); cell += blockDim.x) {
      const unsigned place =
          min(arguments_.cell_places[cell] % repeated_cell, shape_.column_points() - 1);
      const unsigned at = in_matrix(index, cell);
      arguments_.m61.points[at] = for_matrix(m61.at(place));
      arguments_.m31.points[at] = for_matrix(m31.at(place));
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
    expose_shared_memory(after(0), shape_.column_bytes());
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
    expose_shared_memory(after(0), shape_.column_bytes());
  }

  SharedPoints<M61> m61;
  SharedPoints<M31> m31;

 private:
  static LEHMER_DEVICE char* after(unsigned bytes) {
    return static_cast<char*>(dynamic_shared_memory()) + bytes;
  }

  // A thread keeps to one cell of the runs.
  static LEHMER_DEVICE bool is_mirror() { return threadIdx.x % 2 == 1; }

  [[nodiscard]] LEHMER_DEVICE unsigned cells() const { return run_cells * shape_.row_tiles(); }

  [[nodiscard]] LEHMER_DEVICE unsigned in_matrix(unsigned index, unsigned cell) const {
    return cell / run_cells * shape_.pitch() + index * run_cells + threadIdx.x % run_cells;
  }

  // The matrix holds a mirror's conjugate. The inverse transform needs reduced values.
  template <class F>
  static LEHMER_DEVICE Gaussian<F> from_matrix(Gaussian<F> z) {
    return {z.re, is_mirror() ? z.im.complement() : z.im};
  }
  template <class F>
  static LEHMER_DEVICE Gaussian<F> for_matrix(Gaussian<F> z) {
    return {z.re, is_mirror() ? -z.im : z.im};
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
