// Where a column tile keeps its points, and the stages that a block takes it through. The host
// works these out, so that a kernel is small, serves many lengths, and spends little on addresses.
#pragma once

#include <array>
#include <cstdint>

#include "device/direction.cuh"

namespace lehmer::kernels::ntt {

// A place is the byte of a value among those of M31, and half of that among those of M61. Before
// the swizzle, each row has the real and imaginary parts of one column, and then of the other.
struct Places {
  static constexpr std::uint32_t of_part = 4;
  static constexpr std::uint32_t of_point = 2 * of_part;
  static constexpr std::uint32_t of_row = 2 * of_point;

  // Points swap places within each 16, so that neighbouring lanes reach different banks at every
  // stride that a stage has. The map is linear in the bits, and the same in every band.
  [[nodiscard]] constexpr std::uint32_t swizzled(std::uint32_t place) const {
    return place ^ (place >> 3 & swizzle);
  }

  std::uint32_t swizzle;
  std::uint32_t in_band;
  std::uint32_t in_tile;
};

// A thread's share of a stage. A transfer has two groups of eight rows. A stage along the bands has
// the swizzled number of its first point, and the index of its first twiddle factor.
struct alignas(4) Share {
  static constexpr std::uint16_t none = 0xFFFF;

  std::uint16_t first = none;
  std::uint16_t second = none;
};

struct alignas(16) ColumnStage {
  enum class Kind : std::uint32_t { transfer, along_bands, across_bands, carry };

  // Along the bands a thread takes eight points. Point i's place differs from that of point 0 by
  // one of these for each bit of i.
  using Flips = std::array<std::uint32_t, 3>;

  Kind kind;
  Direction direction;
  std::uint32_t radix;
  std::uint32_t waits_for_block;  // 0 if each warp goes on with the rows that it had

  Flips of_input;
  std::uint32_t reduces;  // whether points without a twist are reduced in its stead
  Flips of_output;
  std::uint32_t conjugates;  // whether the odd rows go from or to the matrix's conjugates

  // A damaged share must not lead outside the tile or a table.
  std::uint32_t most_first;
  std::uint32_t most_second;

  // Across the bands a job takes two values of each, half a band apart.
  std::uint32_t jobs;
  std::uint32_t halves;  // whether it also does the root's butterfly of radix 2 on those
};

// The load, the inverse transform, the carries, the forward transform and the store.
struct ColumnStages {
  std::array<ColumnStage, 11> list;
  std::uint32_t carry;  // its number
  const Share* shares;  // for each stage and one more, those of each thread
};

}  // namespace lehmer::kernels::ntt
