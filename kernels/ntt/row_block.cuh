// Which part of the matrix a block of the row pass takes.
#pragma once

#include "device/warp.cuh"
#include "ntt/arguments.hpp"

namespace lehmer::kernels::ntt {

// A full row has 2048 points, and a split one has parts of that size.
enum class RowSize { brief, full, split };

// One part of one tile in one field. Some of the short jobs of M31 come first, which puts a
// multiprocessor's blocks out of step. The rest come last, and fill the gaps.
//
// It is worked out anew for each use, since a butterfly leaves no register to keep it in.
template <RowSize Size>
struct RowBlock {
  LEHMER_DEVICE explicit RowBlock(const Shape& shape)
      : log_parts(Size == RowSize::split ? shape.log_parts : 0) {
    const unsigned tiles = shape.row_tiles();
    const unsigned index = fresh_block_index();
    job = wrapped((index >> log_parts) + 2 * tiles - tiles / 8, 2 * tiles);
    is_of_m61 = job < tiles;
    tile = wrapped(job, tiles);
    part = index & ((1U << log_parts) - 1);
  }

  unsigned log_parts;
  unsigned job = 0;  // the tiles of M61, and then those of M31
  bool is_of_m61 = false;
  unsigned tile = 0;
  unsigned part = 0;
};

}  // namespace lehmer::kernels::ntt
