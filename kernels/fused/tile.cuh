// A block's shared memory, and where in it each point lives.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"
#include "fused/arguments.hpp"

namespace lehmer::kernels::fused {

// nvcc cannot launch a kernel that has a Shape as a template argument, so kernels take this type.
template <bool IsColumn, int... Fields>
struct ShapeType {
  static constexpr Shape shape{IsColumn, Fields...};
  static constexpr int threads = shape.threads;

  // Cards with weak FP64 have less shared memory too, so their blocks take the registers that they
  // need. The code for sm_75 is also the fallback for any card, and keeps the limit.
  static constexpr bool is_for_weak_fp64 =
      LEHMER_ARCHITECTURE == 610 || LEHMER_ARCHITECTURE == 860 || LEHMER_ARCHITECTURE == 890 ||
      LEHMER_ARCHITECTURE >= 1200;
  static constexpr int blocks = is_for_weak_fp64 ? 1 : shape.blocks;
};

template <Shape S>
using TypeOf = ShapeType<S.is_column, S.outer, S.middle, S.inner, S.threads, S.blocks>;

// As in device memory, or as between the stages.
enum class Order { stored, working };

// What a column block reads once, for all its threads.
struct ColumnNotes {
  WordScale step;
  Subtrahend subtrahend;
  std::uint32_t word_in_first_rows;  // the subtrahend's word, moved up to its thread's first row
  float round_off;
  std::uint32_t multiplier;
};

template <Shape S>
struct Tile {
  // A group is the runs of one inner butterfly.
  static constexpr unsigned group_cells = S.inner * S.run_points();
  static_assert(S.inner % 4 == 0);
  static_assert(!S.is_column || S.positions() % 8 == 0, "the last run must stay in its place");

  Complex cells[S.cells()];
  Complex twiddles[S.tile_twiddles()];
  std::uint64_t arrival;  // the barrier that the copy engine signals
  std::uint32_t ticket;
  ColumnNotes notes;

  static LEHMER_DEVICE Tile& of_block() {
    static_assert(sizeof(Tile) == S.shared_bytes());
    return *static_cast<Tile*>(dynamic_shared_memory());
  }

  // Cell `offset` ^ `fixed_offset` of group `group` + `fixed_groups`. The fixed parts are constants
  // once loops are unrolled. In bytes they come to one exclusive or, which few cells need of their
  // own, and one addend, which ends up in the instruction.
  template <Order O>
  LEHMER_DEVICE Complex& cell(unsigned group, unsigned fixed_groups, unsigned offset,
                              unsigned fixed_offset = 0) {
    constexpr unsigned size = sizeof(Complex);
    const unsigned fixed = place<O>(fixed_groups, fixed_offset);
    void* const base = flipped_address(cells, place<O>(group, offset) * size, fixed % 8 * size);
    return static_cast<Complex*>(base)[fixed / 8 * 8];
  }

 private:
  // Eight lanes must reach eight different banks in every stage, so cells swap places within each
  // eight. A column tile arrives with some of that done: it only renumbers row pairs, or swaps the
  // two rows of a pair, and the row pass treats them alike.
  //
  // The swaps of a sum of groups are those of its terms together, if their low bits do not overlap.
  template <Order O>
  static LEHMER_DEVICE unsigned place(unsigned group, unsigned offset) {
    unsigned swap = 0;
    if constexpr (S.is_column) {
      swap = offset / 8 % 2 ^ (2 * group & (O == Order::working ? 6U : 4U));
    } else if constexpr (O == Order::working) {
      swap = group % 8;
    }
    return group * group_cells + (offset ^ swap);
  }
};

}  // namespace lehmer::kernels::fused
