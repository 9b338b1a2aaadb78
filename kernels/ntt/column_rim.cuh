// Where a column tile meets the matrix. A job of its innermost stage takes eight neighbouring rows
// of one column straight from the matrix, or puts them there.
//
// The four even rows of such a group lead a row tile each. The odd ones are mirrors, of the even
// rows of a partner group in reverse order, and are stored conjugated. A band's second group is its
// own partner. In its first, rows 0 and 1 are their own mirrors, and 3, 7 and 5 those of 2, 4
// and 6.
#pragma once

#include "device/warp.cuh"
#include "ntt/arguments.hpp"
#include "ntt/points.cuh"

namespace lehmer::kernels::ntt {

// Partners are two lanes apart, and trade the mirrors of M31, so that every access fills a sector.
// All lanes of a warp call `load` and `store` together.
class ColumnRim {
 public:
  // Jobs past the last fill up the warp, and store nothing.
  LEHMER_DEVICE ColumnRim(const Arguments& arguments, unsigned tile_index, unsigned job)
      : arguments_(arguments), pitch_(arguments.shape.pitch()) {
    const Shape& shape = arguments.shape;
    const unsigned log_groups = shape.log_band_rows - 3;
    const unsigned number = min(job / 2, shape.rows() / 8 - 1);
    const unsigned in_band = number & ((1U << log_groups) - 1);
    const unsigned flips = in_band < 2 ? 0 : (0x7FFF'FFFFU >> __clz(in_band));
    column_ = job % 2;
    group_ = number ^ (in_band % 2 == 1 ? flips & ~1U : 0);
    is_idle_ = number != job / 2;
    is_first_ = in_band == 0;
    partner_lane_ = threadIdx.x % warp_threads ^ (flips == 0 ? 0 : 2);
    own_ = 4 * group_ * pitch_ + tile_index * run_cells;
    partner_ = 4 * (group_ ^ flips) * pitch_ + tile_index * run_cells;
    of_row_1_ = (shape.rows() / 2 + (number >> log_groups)) * pitch_ + tile_index * run_cells;
  }

  // Its number among the jobs of a stage that works in place.
  [[nodiscard]] LEHMER_DEVICE unsigned job() const { return 2 * group_ + column_; }

  // Gives reduced values.
  LEHMER_DEVICE void load(Gaussian<M61> (&m61)[8], Gaussian<M31> (&m31)[8]) const {
    BothSides pairs[4];
    Gaussian<M31> row_1{};
    if (is_first_) row_1 = load_once(&pair_at(of_row_1_)->mirror);
    LEHMER_UNROLL
    for (unsigned k = 0; k < 4; ++k) pairs[k] = load_once(pair_at(own_ + k * pitch_));
    LEHMER_UNROLL
    for (unsigned k = 0; k < 4; ++k) {
      m61[2 * k] = load_once(wide_at(own_ + k * pitch_, 0));
      m61[2 * k + 1] = load_once(wide_at(run_of_odd_row(k), 1));
    }
    LEHMER_UNROLL
    for (BothSides& pair : pairs) pair.mirror = from_partner(pair.mirror);
    LEHMER_UNROLL
    for (unsigned k = 0; k < 4; ++k) {
      const Gaussian<M31> in_first = k == 0 ? row_1 : pairs[swapped(k)].mirror;
      m31[2 * k] = pairs[k].leader;
      m31[2 * k + 1] = conjugate(is_first_ ? in_first : pairs[3 - k].mirror);
      m61[2 * k + 1].im = m61[2 * k + 1].im.complement();
    }
  }

  LEHMER_DEVICE void store(const Gaussian<M61> (&m61)[8], const Gaussian<M31> (&m31)[8]) const {
    LEHMER_UNROLL
    for (unsigned k = 0; k < 4; ++k) {
      const Gaussian<M31> in_first = m31[k == 0 ? 0 : 2 * swapped(k) + 1];
      const Gaussian<M31> mirror = from_partner(conjugate(is_first_ ? in_first : m31[7 - 2 * k]));
      if (is_idle_) continue;
      *pair_at(own_ + k * pitch_) = {m31[2 * k], mirror};
      *wide_at(own_ + k * pitch_, 0) = m61[2 * k];
      *wide_at(run_of_odd_row(k), 1) = conjugate(m61[2 * k + 1]);
    }
    if (is_first_ && !is_idle_) {
      *pair_at(of_row_1_) = {m31[1], conjugate(m31[1])};
      *wide_at(of_row_1_, 0) = m61[1];
      *wide_at(own_, 1) = conjugate(m61[0]);
    }
  }

 private:
  // In a first group, row 2 k + 1 is the mirror of row 2 swapped(k).
  static constexpr unsigned swapped(unsigned k) { return k < 2 ? k : k ^ 1; }

  template <class F>
  static LEHMER_DEVICE Gaussian<F> conjugate(Gaussian<F> z) {
    return {z.re, -z.im};
  }

  // Of row 2 k + 1.
  [[nodiscard]] LEHMER_DEVICE unsigned run_of_odd_row(unsigned k) const {
    if (k == 0 && is_first_) return of_row_1_;
    return partner_ + (is_first_ ? swapped(k) : 3 - k) * pitch_;
  }

  [[nodiscard]] LEHMER_DEVICE Gaussian<M61>* wide_at(unsigned run, unsigned side) const {
    return arguments_.m61.points + (run + column_) + cell_of<M61>(0, side);
  }

  [[nodiscard]] LEHMER_DEVICE BothSides* pair_at(unsigned run) const {
    return reinterpret_cast<BothSides*>(arguments_.m31.points + (run + cell_of<M31>(column_, 0)));
  }

  [[nodiscard]] LEHMER_DEVICE Gaussian<M31> from_partner(Gaussian<M31> z) const {
    return std::bit_cast<Gaussian<M31>>(
        __shfl_sync(whole_warp, std::bit_cast<unsigned long long>(z), partner_lane_));
  }

  const Arguments& arguments_;
  unsigned pitch_;
  unsigned column_ = 0;
  unsigned group_ = 0;
  unsigned partner_lane_ = 0;
  bool is_idle_ = false;
  bool is_first_ = false;

  // The first cells of this tile's runs in three row tiles.
  unsigned own_ = 0;
  unsigned partner_ = 0;
  unsigned of_row_1_ = 0;
};

}  // namespace lehmer::kernels::ntt
