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
  // once loops are unrolled, and are kept apart so that they end up in the instruction.
  //
  // Eight lanes must reach eight different banks in every stage, so cells swap places within each
  // eight. A column tile arrives with some of that done: it only renumbers row pairs, or swaps the
  // two rows of a pair, and the row pass treats them alike.
  template <Order O>
  LEHMER_DEVICE Complex& cell(unsigned group, unsigned fixed_groups, unsigned offset,
                              unsigned fixed_offset = 0) {
    constexpr unsigned period = 8 / S.sides();
    const unsigned turn = (group + fixed_groups % period) % period;
    unsigned bank = (offset ^ fixed_offset) % 8;
    if constexpr (S.is_column) {
      bank ^= (offset ^ fixed_offset) / 8 % 2;
      bank ^= 2 * turn & (O == Order::working ? 6U : 4U);
    } else if constexpr (O == Order::working) {
      bank ^= turn;
    }
    Complex* const base = cells + (group * group_cells + offset / 8 * 8 + bank);
    return base[fixed_groups * group_cells + fixed_offset / 8 * 8];
  }
};

}  // namespace lehmer::kernels::fused
