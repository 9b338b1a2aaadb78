// Two neighbouring columns in both fields, in a block's shared memory: their transforms from and to
// the matrix. Point 2 row + column is in that row of the tile.
#pragma once

#include "device/intrinsics.cuh"
#include "ntt/column_rim.cuh"
#include "ntt/stages.cuh"

namespace lehmer::kernels::ntt {

class ColumnTile {
 public:
  LEHMER_DEVICE explicit ColumnTile(const Arguments& arguments)
      : m61(after(0)),
        m31(after(arguments.shape.column_points() * Shape::m61_bytes)),
        arguments_(arguments),
        shape_(arguments.shape) {}

  // Before the tile is loaded, so that the longest columns fit 48 KiB.
  static LEHMER_DEVICE std::uint32_t& ticket() {
    return *reinterpret_cast<std::uint32_t*>(after(0));
  }

  // Begins and ends with a barrier.
  LEHMER_DEVICE void inverse_from(unsigned index) const {
    constexpr auto direction = Direction::inverse;
    __syncthreads();
    for (unsigned log_stride = log_rim_stride; log_stride != log_outer_stride(); log_stride += 3) {
      inner_stage<direction>(log_stride, index);
      __syncthreads();
    }
    expose_shared_memory(after(0), shape_.column_bytes());
    root_stage<direction>();
    transform_across_bands<direction>();
    expose_shared_memory(after(0), shape_.column_bytes());
  }

  // Begins with a barrier.
  LEHMER_DEVICE void forward_to(unsigned index) const {
    constexpr auto direction = Direction::forward;
    __syncthreads();
    expose_shared_memory(after(0), shape_.column_bytes());
    transform_across_bands<direction>();
    root_stage<direction>();
    for (unsigned log_stride = log_outer_stride(); log_stride != log_rim_stride;) {
      inner_stage<direction>(log_stride -= 3, index);
      if (log_stride != log_rim_stride) __syncthreads();
    }
  }

  SharedPoints<M61> m61;
  SharedPoints<M31> m31;

 private:
  static constexpr unsigned log_rim_stride = 1;

  static LEHMER_DEVICE char* after(unsigned bytes) {
    return static_cast<char*>(dynamic_shared_memory()) + bytes;
  }

  [[nodiscard]] LEHMER_DEVICE Subtrees bands() const {
    return {shape_.column_points(), shape_.log_band_rows + 1, 0};
  }

  // The radix that leaves stages of radix 8. It has no twist, so 16 is better than 2.
  [[nodiscard]] LEHMER_DEVICE unsigned log_outer_size() const {
    const unsigned levels = shape_.log_band_rows;
    return levels < 5 ? levels - 3 : (levels - 2) % 3 + 2;
  }

  [[nodiscard]] LEHMER_DEVICE unsigned log_outer_stride() const {
    return bands().log_span - log_outer_size();
  }

  // Both fields at once, since one keeps the multiplier busy and the other the adder.
  template <Direction D>
  LEHMER_DEVICE void inner_stage(unsigned log_stride, unsigned index) const {
    const unsigned jobs = shape_.column_points() / 8;
    const bool is_rim = log_stride == log_rim_stride;
    for_each_job(is_rim ? in_whole_warps(jobs) : jobs, [&](unsigned job) {
      const ColumnRim rim(arguments_, index, job);
      const Wing<3> wing(bands(), log_stride, is_rim ? rim.job() : job);
      Gaussian<M61> of_m61[8];
      Gaussian<M31> of_m31[8];
      if (D == Direction::inverse && is_rim) {
        rim.load(of_m61, of_m31);
      } else {
        wing.load(m61, of_m61);
        wing.load(m31, of_m31);
      }
      if (job < jobs) {
        butterfly<D>(twist_of<M61, 8>(arguments_.m61.twiddles, wing.node()), of_m61);
        butterfly<D>(twist_of<M31, 8>(arguments_.m31.twiddles, wing.node()), of_m31);
      }
      if (D == Direction::forward && is_rim) {
        rim.store(of_m61, of_m31);
      } else if (job < jobs) {
        wing.store(m61, of_m61);
        wing.store(m31, of_m31);
      }
    });
  }

  static LEHMER_DEVICE unsigned in_whole_warps(unsigned jobs) {
    return (jobs + warp_threads - 1) / warp_threads * warp_threads;
  }

  // Ends with a barrier, unless there is none.
  template <Direction D>
  LEHMER_DEVICE void root_stage() const {
    if (log_outer_size() == 0) return;
    if (log_outer_size() == 4) {
      double_stage<D>();
    } else {
      outer_stage<D>(m61, bands(), log_outer_size(), NoTwist{});
      outer_stage<D>(m31, bands(), log_outer_size(), NoTwist{});
    }
    __syncthreads();
  }

  // Jobs of 16 points are half as many as the threads, so other warps take those of M31.
  template <Direction D>
  LEHMER_DEVICE void double_stage() const {
    const unsigned jobs = shape_.column_points() / 16;
    const unsigned first_of_m31 = in_whole_warps(jobs);
    for_each_job(first_of_m31 + jobs, [&](unsigned job) {
      if (job < jobs) {
        double_job<D>(m61, arguments_.m61.twiddles, job);
      } else if (job >= first_of_m31) {
        double_job<D>(m31, arguments_.m31.twiddles, job - first_of_m31);
      }
    });
  }

  template <Direction D, class F>
  LEHMER_DEVICE void double_job(const SharedPoints<F>& points, const Twiddle<F>* twiddles,
                                unsigned job) const {
    const Wing<4> wing(bands(), bands().log_span - 4, job);
    Gaussian<F> lower[8];
    Gaussian<F> upper[8];
    wing.load(points, lower);
    wing.load(points, upper, 8);
    double_butterfly<D>(twist_of<F, 8>(twiddles, 1), lower, upper);
    wing.store(points, lower);
    wing.store(points, upper, 8);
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
    odd_stage<D, Size>(m61, m31, shape_);
    __syncthreads();
  }

  const Arguments& arguments_;
  const Shape& shape_;
};

}  // namespace lehmer::kernels::ntt
