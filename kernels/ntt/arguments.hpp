// What the host hands to the kernels of the integer engine's two passes.
#pragma once

#include <cstdint>

#include "device/iteration_state.cuh"
#include "device/root_of_two.cuh"
#include "device/two_passes.hpp"
#include "device/weighted_sum.cuh"
#include "ntt/gaussian.cuh"
#include "ntt/shape.hpp"

namespace lehmer::kernels::ntt {

// The transform splits y^n - 1 down a binary tree. Node g of any level is a polynomial modulo
// y^size - W(g), where W(0) = 1 and its children have W(2 g) = -W(2 g + 1) = sqrt(W(g)).
//
// The columns, and the split of a long row, use W(8 g)^power for the powers 1 to 7, eight nodes
// side by side.
constexpr std::uint32_t twiddle_index(std::uint32_t node, std::uint32_t power) {
  return node / 8 * 56 + node % 8 + (power - 1) * 8;
}

// What one warp needs for a part of a row: the powers of each twist, side by side.
template <class F>
struct WarpTwiddles {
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

// A column's two cells of M31.
struct alignas(16) BothSides {
  Gaussian<M31> leader;
  Gaussian<M31> mirror;
};

// In each row, a column tile has a chain of four words.
inline constexpr unsigned chain_words = 4;

// What each of the two fields has.
template <class F>
struct FieldArguments {
  Gaussian<F>* points;  // for each row tile, its two rows interleaved, and some padding
  Gaussian<F>* factor;  // a multiplicand's spectrum

  const Twiddle<F>* twiddles;
  const WarpTwiddles<F>* row_twiddles;  // for each tile of a band, each part and each warp
  const Gaussian<F>* leaf_turns;        // W(8 j) / F::gain, for j below 4

  RootOfTwo<F::bits> weights;
};

struct Arguments {
  Shape shape;
  FieldArguments<M61> m61;
  FieldArguments<M31> m31;

  IterationState state;

  // A word is wider than a register's words, so there it is split, in a grid of twice the length.
  WordGrid half_grid;
  std::int32_t* halves;

  // Of the first word in a row, the step from there to a column tile, and the steps within that.
  const PhaseAndWeight* row_starts;
  const PhaseAndWeight* tile_steps;
  StepWeight<std::int64_t> check_steps[chain_words];

  std::uint32_t odd_reciprocal;  // 2^31 / odd, rounded up

  Tickets tickets;
  std::uint64_t* carries;  // one for each row of each column tile of a lap
};

RowPass<Arguments> row_pass(const Shape& shape);
ColumnPass<Arguments> column_pass();

}  // namespace lehmer::kernels::ntt
