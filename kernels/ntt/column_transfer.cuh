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
  LEHMER_DEVICE void load(const CellGroups& groups) const {
    if (groups.group[0].is_empty()) return;
    const Loading first = start_loading(groups.group[0]);
    if (!groups.group[1].is_empty()) finish_loading(start_loading(groups.group[1]));
    finish_loading(first);
  }

  LEHMER_DEVICE void store(const CellGroups& groups) const {
    LEHMER_UNROLL
    for (const CellGroup& group : groups.group) {
      if (group.is_empty()) return;
      LEHMER_UNROLL
      for (unsigned i = 0; i < 4; ++i) {
        const Gaussian<M61> wide = tile_.load<M61>(place_of(group, i));
        const Gaussian<M31> narrow = tile_.load<M31>(place_of(group, i));
        store_side(group, i, side(), wide, narrow);
        if (i == 0 && group.starts_band()) {
          store_side(group, i, 1 - side(), conjugate(wide), conjugate(narrow));
        }
      }
    }
  }

 private:
  struct Loading {
    CellGroup group;
    Gaussian<M31> narrow[4];
  };

  static LEHMER_DEVICE unsigned column() { return threadIdx.x % 2; }
  static LEHMER_DEVICE unsigned side() { return threadIdx.x / 2 % 2; }

  [[nodiscard]] LEHMER_DEVICE Loading start_loading(CellGroup group) const {
    Loading loading{group, {}};
    LEHMER_UNROLL
    for (unsigned i = 0; i < 4; ++i) {
      start_copy<Caching::streamed>(tile_.point<M61>(place_of(group, i)),
                                    in_matrix(arguments_.m61, group, i, side()));
      loading.narrow[i] = load_point(in_matrix(arguments_.m31, group, i, side()));
    }
    return loading;
  }

  LEHMER_DEVICE void finish_loading(const Loading& loading) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 4; ++i) {
      tile_.store<M31>(place_of(loading.group, i), loading.narrow[i]);
    }
  }

  LEHMER_DEVICE void store_side(CellGroup group, unsigned i, unsigned side, Gaussian<M61> wide,
                                Gaussian<M31> narrow) const {
    store_point<Caching::streamed>(in_matrix(arguments_.m61, group, i, side), wide);
    store_point(in_matrix(arguments_.m31, group, i, side), narrow);
  }

  [[nodiscard]] LEHMER_DEVICE unsigned place_of(CellGroup group, unsigned i) const {
    return group.place(i, arguments_.stages.list[0].most_first);
  }

  template <class F>
  [[nodiscard]] LEHMER_DEVICE Gaussian<F>& in_matrix(const FieldArguments<F>& field,
                                                     CellGroup group, unsigned i,
                                                     unsigned side) const {
    const Shape& shape = arguments_.shape;
    const unsigned row_tile = group.base_tile(i, arguments_.stages.list[0].most_second);
    const unsigned cell = cell_offset<F>(tile_index_ * run_cells) + cell_of<F>(column(), side);
    return field.points[row_tile_offset<F>(shape, row_tile) + cell + row_tile_offset<F>(shape, i)];
  }

  const Arguments& arguments_;
  TilePoints tile_;
  unsigned tile_index_;
};

}  // namespace lehmer::kernels::ntt
