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
// One table serves every stage: W(8 g)^power for the powers 1 to 7, eight nodes side by side.
constexpr std::uint32_t twiddle_index(std::uint32_t node, std::uint32_t power) {
  return node / 8 * 56 + node % 8 + (power - 1) * 8;
}

// In the matrix a column tile is a run of cells from each row tile: for both columns, the leading
// row's side and then the mirror's. A row that is its own mirror is on both sides.
inline constexpr std::uint32_t run_cells = 4;
inline constexpr std::uint32_t repeated_cell = 1U << 31;

// In each row, a column tile has a chain of four words.
inline constexpr unsigned chain_words = 4;

// What each of the two fields has.
template <class F>
struct FieldArguments {
  Gaussian<F>* points;  // for each row tile, its two rows interleaved, and some padding
  Gaussian<F>* factor;  // a multiplicand's spectrum

  const Twiddle<F>* twiddles;
  const Gaussian<F>* row_roots;  // W(row columns), for each row of a band

  RootOfTwo<F::bits> weights;
  const typename F::Factor* inverse_weights;  // by the weight's log, with the transforms' 2 / N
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

  // The point of a column tile that each cell holds, plus `repeated_cell` for a second copy.
  const std::uint32_t* cell_places;

  std::uint32_t odd_reciprocal;  // 2^31 / odd, rounded up

  Tickets tickets;
  std::uint64_t* carries;  // one for each row of each column tile
};

// The kernels serve every shape.
RowPass<Arguments> row_pass();
ColumnPass<Arguments> column_pass();

}  // namespace lehmer::kernels::ntt
