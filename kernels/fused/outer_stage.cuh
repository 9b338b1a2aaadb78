// The outer stage, which also converts between a tile's stored and working orders.
#pragma once

#include <type_traits>

#include "fused/jobs.cuh"
#include "fused/twiddles.cuh"

namespace lehmer::kernels::fused {

// Where an outer butterfly of a row finds its points.
template <Shape S>
class RowButterfly {
 public:
  LEHMER_DEVICE explicit RowButterfly(unsigned job) : job_(job) {}

  [[nodiscard]] LEHMER_DEVICE unsigned line() const { return 0; }
  [[nodiscard]] LEHMER_DEVICE unsigned point() const { return job_ / 2; }

  template <Order O>
  LEHMER_DEVICE Complex& cell(Tile<S>& tile, unsigned i) const {
    constexpr unsigned size = Tile<S>::group_cells;
    return tile.template cell<O>(job_ / size, i * S.middle, job_ % size);
  }

  LEHMER_DEVICE Complex read(Tile<S>& tile, unsigned i) const {
    return cell<Order::stored>(tile, i);
  }

  LEHMER_DEVICE void write(Tile<S>& tile, unsigned i, Complex value) const {
    cell<Order::stored>(tile, i) = value;
  }

 private:
  unsigned job_;
};

// The same for a column. Row -k is stored conjugated, beside row k. So the butterflies at t and -t
// use each other's cells, and one warp takes both.
template <Shape S>
class ColumnButterfly {
 public:
  LEHMER_DEVICE explicit ColumnButterfly(unsigned job)
      : line_(job % 2), point_(job / 32 * 8 + job % 16 / 2) {
    if (job / 16 % 2 == 1) point_ = point_ == 0 ? S.sub_length() / 2 : S.sub_length() - point_;
  }

  [[nodiscard]] LEHMER_DEVICE unsigned line() const { return line_; }
  [[nodiscard]] LEHMER_DEVICE unsigned point() const { return point_; }

  template <Order O>
  LEHMER_DEVICE Complex& cell(Tile<S>& tile, unsigned i) const {
    if (O == Order::working || i < half) return at<O>(tile, point_, i % half, i / half);
    return at<O>(tile, S.sub_length() - point_, S.outer - 1 - i, 1);
  }

  LEHMER_DEVICE Complex read(Tile<S>& tile, unsigned i) const {
    const Complex value = cell<Order::stored>(tile, i);
    return i < half ? value : conj(value);
  }

  LEHMER_DEVICE void write(Tile<S>& tile, unsigned i, Complex value) const {
    cell<Order::stored>(tile, i) = i < half ? value : conj(value);
    // Rows 0 and length / 2 fill both sides of their runs.
    if (i == 0 && point_ == 0) at<Order::stored>(tile, 0, 0, 1) = conj(value);
    if (i == half && point_ == 0) at<Order::stored>(tile, 0, half, 0) = value;
  }

 private:
  static constexpr unsigned half = S.outer / 2;
  static_assert(S.outer % 2 == 0);

  template <Order O>
  LEHMER_DEVICE Complex& at(Tile<S>& tile, unsigned run, unsigned subs, unsigned side) const {
    return tile.template cell<O>(run / S.inner, subs * S.middle,
                                 run % S.inner * S.run_points() + 2 * line_, side);
  }

  unsigned line_;
  unsigned point_;
};

template <Shape S, Way W>
LEHMER_DEVICE void outer_stage(Tile<S>& tile, const Twiddles<S>& twiddles) {
  constexpr unsigned jobs = S.points() / S.outer;
  static_assert(jobs % warp_threads == 0);
  for_each_job<S, jobs>([&](unsigned job) {
    const std::conditional_t<S.is_column, ColumnButterfly<S>, RowButterfly<S>> butterfly(job);
    const auto working = [&](unsigned i) -> Complex& {
      return butterfly.template cell<Order::working>(tile, i);
    };
    Complex x[S.outer];
    LEHMER_UNROLL
    for (unsigned i = 0; i < S.outer; ++i) {
      x[i] = W == Way::inward ? butterfly.read(tile, i) : working(i);
    }
    __syncwarp();  // the lanes are about to overwrite each other's points
    if constexpr (W == Way::inward) {
      dft<S.first_radix(), direction_of<S, W>>(x, twiddles.inward_outer(butterfly.line()));
      LEHMER_UNROLL
      for (unsigned i = 0; i < S.outer; ++i) working(i) = x[i];
    } else {
      dft<Radix{S.outer}, direction_of<S, W>>(x, twiddles.outward_outer(butterfly.point()));
      LEHMER_UNROLL
      for (unsigned i = 0; i < S.outer; ++i) butterfly.write(tile, i, x[i]);
    }
  });
}

}  // namespace lehmer::kernels::fused
