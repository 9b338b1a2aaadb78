// What the host hands to the kernels of the two passes.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"
#include "device/iteration_state.cuh"
#include "device/two_passes.hpp"
#include "device/weighted_sum.cuh"
#include "fused/shape.hpp"

namespace lehmer::kernels::fused {

// The points between the passes: for each pair of rows, a row tile and some padding.
struct Matrix {
  Complex* points;
  std::uint32_t pitch;
  std::uint32_t cached_pairs;  // the others are the first to leave the L2 cache
};

// Each table but the first has one row for each power of its stage's twist.
struct TwiddleTables {
  const Complex* lines;           // Shape::tile_twiddles for each tile; see Twiddles
  const Complex* inward_middle;   // by sub-transform
  const Complex* inward_inner;    // by position
  const Complex* outward_middle;  // by point of the inner stage
  const Complex* outward_outer;   // by point of the sub-transform
};

struct RowArguments {
  Matrix matrix;
  TwiddleTables twiddles;
  IterationState state;
  Complex* factor;  // a multiplicand's spectrum
};

// A word's weights and phase, or the step between those of two words.
struct WordScale {
  double forward;
  double inverse;
  std::uint32_t phase;
  CheckNumber check;
};

// From a thread's first word to another of its words.
struct WordStep {
  double forward;
  double inverse;
  std::int32_t check;          // as in StepWeight
  std::int32_t check_of_wrap;  // what a wrap of the phase adds to that
  std::int32_t excess;         // a phase wraps in this step if its sum with this is above 0
  std::uint32_t width_before;  // of the word before, if neither phase wraps
};

// In each row, a column tile has a chain of four words.
inline constexpr int chain_words = 4;
inline constexpr int max_inner_radix = 12;

// The steps hold their factors less 1, which makes the products more accurate.
struct WeightTables {
  const WordScale* positions;   // of the first word in a position's first row
  const WordScale* tile_steps;  // from a row's first word to each tile's
  WordStep steps[max_inner_radix][chain_words + 1];
};

// What the blocks of a column pass share. Its words are all 0 between launches.
struct Relay {
  Tickets tickets;
  std::uint32_t trays;     // at least 2
  Quad* carries;           // a word for each row of each tray
  std::uint32_t* thirds;   // one for each position of each tray
  std::uint32_t* cleared;  // two for each ticket: whether its trays are empty again
};

// CUDA's description of the matrix, for the copy engine.
struct alignas(64) TensorMap {
  std::uint64_t opaque[16];
};

struct ColumnArguments {
  TensorMap map;
  Matrix matrix;
  TwiddleTables twiddles;
  IterationState state;
  Relay relay;
  std::int32_t* words;
  std::uint32_t row_words;
  bool has_narrow_words;  // two of them might not absorb a carry
  WeightTables weights;
};

// The kernels of a shape in the catalogue.
RowPass<RowArguments> row_pass(const Shape& shape);
ColumnPass<ColumnArguments> column_pass(const Shape& shape);

}  // namespace lehmer::kernels::fused
