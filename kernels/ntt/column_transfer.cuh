// Copies a column tile from the matrix and back. Its odd rows are conjugated in both.
//
// The even rows of a band lead a row tile each. Row r is there with its mirror, which has all the
// bits of r flipped but the highest. Rows 0 and 1 are their own mirrors, and have a tile each.
#pragma once

#include "ntt/arguments.hpp"
#include "ntt/memory.cuh"
#include "ntt/tile_points.cuh"

namespace lehmer::kernels::ntt {

// Four lanes take the runs of the four row tiles that a group of eight rows leads.
class ColumnTransfer {
 public:
  LEHMER_DEVICE ColumnTransfer(const Arguments& arguments, unsigned tile_index)
      : arguments_(arguments), tile_(arguments.places), tile_index_(tile_index) {}

  // Call `finish_copies` before the tile is used. A point of M31 is too short for such a copy.
  LEHMER_DEVICE void load(Share share) const {
    const unsigned groups[]{share.first, share.second};
    Cell cells[2][4]{};
    Gaussian<M31> narrow[2][4]{};
    const auto for_each_cell = [&](const auto& visit) {
      LEHMER_UNROLL
      for (unsigned g = 0; g < 2; ++g) {
        if (groups[g] == Share::none) continue;
        LEHMER_UNROLL
        for (unsigned i = 0; i < 4; ++i) visit(groups[g], i, cells[g][i], narrow[g][i]);
      }
    };
    for_each_cell([&](unsigned group, unsigned i, Cell& cell, Gaussian<M31>& point) {
      cell = cell_in(group, i);
      start_copy<Caching::streamed>(tile_.point<M61>(cell.place),
                                    in_matrix(arguments_.m61, cell.run, side()));
      point = load_point(in_matrix(arguments_.m31, cell.run, side()));
    });
    for_each_cell([&](unsigned /*group*/, unsigned /*i*/, Cell cell, Gaussian<M31> point) {
      tile_.point<M31>(cell.place) = point;
    });
  }

  LEHMER_DEVICE void store(Share share) const {
    LEHMER_NO_UNROLL
    for (; share.first != Share::none; share = {share.second, Share::none}) {
      LEHMER_UNROLL
      for (unsigned i = 0; i < 4; ++i) {
        const Cell cell = cell_in(share.first, i);
        const Gaussian<M61> wide = tile_.point<M61>(cell.place);
        const Gaussian<M31> narrow = tile_.point<M31>(cell.place);
        store_side(cell.run, side(), wide, narrow);
        if (cell.is_own_mirror)
          store_side(cell.run, 1 - side(), conjugate(wide), conjugate(narrow));
      }
    }
  }

 private:
  struct Cell {
    unsigned place;
    unsigned run;  // its first cell in the matrix
    bool is_own_mirror;
  };

  static LEHMER_DEVICE unsigned column() { return threadIdx.x % 2; }
  static LEHMER_DEVICE unsigned side() { return threadIdx.x / 2 % 2; }

  template <class F>
  static LEHMER_DEVICE Gaussian<F>& in_matrix(const FieldArguments<F>& field, unsigned run,
                                              unsigned side) {
    return field.points[run + cell_of<F>(column(), side)];
  }

  LEHMER_DEVICE void store_side(unsigned run, unsigned side, Gaussian<M61> wide,
                                Gaussian<M31> narrow) const {
    store_point<Caching::streamed>(in_matrix(arguments_.m61, run, side), wide);
    store_point(in_matrix(arguments_.m31, run, side), narrow);
  }

  // This lane's, in the group's row tile i. Row 1 stands in for the mirror of row 0.
  [[nodiscard]] LEHMER_DEVICE Cell cell_in(unsigned group, unsigned i) const {
    const Shape& shape = arguments_.shape;
    const unsigned first_row = 8 * min(group, arguments_.stages.list[0].most_first);
    const unsigned band_row = first_row & (shape.band_rows() - 1);
    const unsigned flips = side() * (0x7FFF'FFFFU >> __clz(band_row + 2));
    unsigned place = arguments_.places.swizzled((first_row ^ flips) * Places::of_row +
                                                column() * Places::of_point);
    // A band's rows 4 and 6 have a bit more to flip than row 2. The swizzle swaps their columns.
    if (i >= 2) place ^= (flips == 1 ? 6 : 4) * Places::of_row ^ Places::of_point;
    if (i % 2 == 1) place ^= 2 * Places::of_row;
    const unsigned row_tile = i == 0 && flips == 1
                                  ? shape.rows() / 2 + (first_row >> shape.log_band_rows)
                                  : first_row / 2;
    const unsigned run = row_tile * shape.pitch() + tile_index_ * run_cells;
    return {place, run + i * shape.pitch(), i == 0 && band_row == 0};
  }

  const Arguments& arguments_;
  TilePoints tile_;
  unsigned tile_index_;
};

}  // namespace lehmer::kernels::ntt
