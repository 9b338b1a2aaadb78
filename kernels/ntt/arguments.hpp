// What the host hands to the kernels of the integer engine's two passes.
#pragma once

#include <cstdint>

#include "device/iteration_state.cuh"
#include "device/two_passes.hpp"
#include "device/weighted_sum.cuh"
#include "ntt/column_stage.hpp"
#include "ntt/gaussian.cuh"
#include "ntt/shape.hpp"
#include "ntt/word_mark.cuh"

namespace lehmer::kernels::ntt {

// The transform splits y^n - 1 down a binary tree. Node g of any level is a polynomial modulo
// y^size - W(g), where W(0) = 1 and its children have W(2 g) = -W(2 g + 1) = sqrt(W(g)).
//
// The columns, and the split of a long row, use W(8 g)^power for the powers 1 to 7, eight nodes
// side by side.
constexpr std::uint32_t twiddle_index(std::uint32_t node, std::uint32_t power) {
  return node / 8 * 56 + node % 8 + (power - 1) * 8;
}

// The twist of a node's butterflies, from its power 1 in that table: the powers of W(Size node).
template <unsigned Size, class F>
LEHMER_DEVICE auto twist_from(const Twiddle<F>* first) {
  return [first](unsigned i) { return load_constant(first + twiddle_index(0, i * (8 / Size))); };
}

// What one warp needs for a part of a row: the powers of each twist, side by side.
template <class F>
struct alignas(16) WarpTwiddles {
  // The inner stage has eight twists, which come first. Their power 0 is W(32 g), for the leaves.
  // The inverse middle stage also makes up for the growth of the whole product.
  static constexpr std::uint32_t middle = 8;
  static constexpr std::uint32_t inverse_middle = 9;
  static constexpr std::uint32_t outer = 10;
  static constexpr std::uint32_t twists = 11;

  Twiddle<F> powers[8 * twists];
};

// In the matrix a column tile is a run of cells from each row tile: two columns, each with the
// leading row's side and the mirror's. A row that is its own mirror is on both sides.
inline constexpr std::uint32_t run_cells = 4;

// Where a point is in its row tile. Each access of either pass then fills whole sectors.
template <class F>
constexpr std::uint32_t cell_of(std::uint32_t column, std::uint32_t side) {
  return sizeof(Gaussian<F>) == 8 ? 2 * column + side : 2 * (column + side) - column % 2;
}

// The matrix has a cell at the sum of these two. A run of M31 is only 32 bytes, so those of row
// tiles t and t + 4 alternate. The column pass then moves 64 bytes at a time in both fields.
template <class F>
constexpr std::uint32_t row_tile_offset(const Shape& shape, std::uint32_t tile) {
  if constexpr (F::bits == M61::bits) return tile * shape.pitch();
  return (tile / 8 * 8 + tile % 4 * 2) * shape.pitch() + (tile & run_cells);
}

template <class F>
constexpr std::uint32_t cell_offset(std::uint32_t cell) {
  return F::bits == M61::bits ? cell : 2 * cell - cell % run_cells;
}

// A column's two cells of M31.
struct alignas(16) BothSides {
  Gaussian<M31> leader;
  Gaussian<M31> mirror;
};

// In each row, a column tile has a chain of four words.
inline constexpr unsigned chain_words = 4;

// A coefficient is below N 4^width, so at most about N is left of a carry after one word more. That
// suits a word of over 32 bits, and then only two words of a chain wait for the carry into it.
constexpr bool has_long_words(const WordGrid& grid) { return grid.narrow_width > 32; }

// The exact check's weights of a chain's later words, relative to its first.
struct ChainWeights {
  BalancedWeight of_word[chain_words - 1];
  BalancedWeight of_short;  // that of word 1, over 2^32
};

// For code that serves every odd factor of a length.
inline constexpr unsigned any_odd = 63;

// What each of the two fields has.
template <class F>
struct FieldArguments {
  Gaussian<F>* points;  // the matrix, by row_tile_offset and cell_offset
  Gaussian<F>* factor;  // a multiplicand's spectrum

  const Twiddle<F>* twiddles;
  const WarpTwiddles<F>* row_twiddles;  // for each tile of a band, each part and each warp
  const Gaussian<F>* leaf_turns;        // W(8 j) / F::gain, for j below 4
};

// How far the blocks of a long row's parts are. All are 0 between launches.
struct SplitCounts {
  std::uint32_t pieces_taken;
  std::uint32_t pieces_done;
  std::uint32_t parts_done;
};

struct Arguments {
  Shape shape;
  FieldArguments<M61> m61;
  FieldArguments<M31> m31;

  IterationState state;

  // A word is wider than a register's words, so there it is split, in a grid of twice the length.
  WordGrid half_grid;
  std::int32_t* halves;

  SplitCounts* split_counts;  // for each row tile in each field

  Places places;
  ColumnStages stages;

  // Of the first word in a row, the step from there to a column tile, and the steps within that.
  const WordMark* row_marks;  // for each thread's first row
  WordStep round_step;        // to its next
  const WordStep* tile_steps;
  WordStep word_step;

  // The same for the exact check.
  const StepWeight<std::int64_t>* row_checks;
  const PhaseAndWeight* tile_checks;
  ChainWeights check_steps;

  Tickets tickets;
  std::uint64_t* carries;  // one for each row of each column tile of a lap
};

RowPass<Arguments> row_pass(const Shape& shape);
ColumnPass<Arguments> column_pass(const Shape& shape, const WordGrid& grid);

}  // namespace lehmer::kernels::ntt
