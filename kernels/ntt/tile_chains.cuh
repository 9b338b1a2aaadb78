// A thread's chains in one column tile: one in every so many rows, and at most four.
#pragma once

#include "ntt/chain.cuh"

namespace lehmer::kernels::ntt {

template <unsigned Odd>
class TileChains {
 public:
  // A damaged table must not lead outside the tile.
  LEHMER_DEVICE TileChains(const Arguments& arguments, unsigned tile_index)
      : arguments_(arguments),
        tile_index_(tile_index),
        first_(load_constant(arguments.row_marks + threadIdx.x)) {
    advance<Odd>(arguments, first_, load_constant(arguments.tile_steps + tile_index));
    if (first_.band >= arguments.shape.odd) first_.band = 0;
  }

  template <bool HasLongWords, class Visit>
  LEHMER_DEVICE void for_each(const Visit& visit) const {
    WordMark mark = first_;
    LEHMER_NO_UNROLL
    for (unsigned row = threadIdx.x; row < arguments_.shape.rows(); row += blockDim.x) {
      Chain<Odd, HasLongWords> chain(arguments_, tile_index_, row, mark);
      visit(chain);
      advance<Odd>(arguments_, mark, arguments_.round_step);
    }
  }

 private:
  const Arguments& arguments_;
  unsigned tile_index_;
  WordMark first_;
};

}  // namespace lehmer::kernels::ntt
