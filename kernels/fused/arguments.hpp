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

// A word's weights and lag, or the step between those of two words.
//
// The lag is 1 - phase / N, as a fraction of 2^32. Every term of a lag is rounded down, by under a
// hundredth of the gap between two phases, so a sum of a few overflows just when the true one does.
struct WordScale {
  double forward;
  double inverse;
  std::uint32_t lag;
  CheckNumber check;
};

// In each row, a column tile has a chain of four words.
inline constexpr int chain_words = 4;
inline constexpr int max_inner_radix = 12;

struct WeightTables {
  const WordScale* positions;  // of the first word in a position's first row
  // The steps hold their factors less 1, which makes the products more accurate.
  const WordScale* tile_steps;  // from a row's first word to each tile's
  // From there to a thread's other words.
  double forward_steps[max_inner_radix][chain_words];
  double inverse_steps[max_inner_radix][chain_words];
  StepWeight<std::int32_t> check_steps[max_inner_radix][chain_words];
  std::uint32_t row_lags[max_inner_radix];
  std::uint32_t word_lag;
};

// What the blocks of a column pass share. All of it is 0 between launches.
struct Relay {
  Tickets tickets;
  Quad* carries;          // a word for each row of each tile
  std::uint32_t* thirds;  // one for each position of each tile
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
  bool spreads_carries;  // over four words, since two might not absorb them
  WeightTables weights;
};

// The kernels of a shape in the catalogue.
RowPass<RowArguments> row_pass(const Shape& shape);
ColumnPass<ColumnArguments> column_pass(const Shape& shape);

}  // namespace lehmer::kernels::fused
