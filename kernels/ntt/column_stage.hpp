// Where a column tile keeps its points, and the stages that a block takes it through. The host
// works these out, so that a kernel is small, serves many lengths, and spends little on addresses.
#pragma once

#include <algorithm>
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

// Two numbers of 16 bits, which are a thread's share of some work. Along the bands they are the
// swizzled number of its first point, and the index of its first twiddle factor.
class Share {
 public:
  static constexpr std::uint32_t none = 0xFFFF;

  constexpr Share() = default;
  constexpr Share(std::uint32_t first, std::uint32_t second) : both_(second << 16 | first) {}

  [[nodiscard]] constexpr std::uint32_t first() const { return both_ & none; }
  [[nodiscard]] constexpr std::uint32_t second() const { return both_ >> 16; }

 private:
  std::uint32_t both_ = ~0U;  // in one register, so that nothing touches it before its stage
};

// A thread's cells in the four row tiles that a group of eight rows leads. Row 1 stands in for the
// mirror of row 0, and is in a tile elsewhere. A damaged group stays within the given limits.
struct CellGroup {
  static constexpr std::uint32_t own_mirror_flag = 1;

  [[nodiscard]] constexpr bool is_empty() const { return tiles.second() == Share::none; }
  [[nodiscard]] constexpr bool starts_band() const {
    return (places.first() & own_mirror_flag) != 0;
  }

  // Cell i is i row tiles after this one. The matrix has room for whole sets of four.
  [[nodiscard]] constexpr std::uint32_t base_tile(std::uint32_t i, std::uint32_t last_tile) const {
    return i == 0 ? std::min(tiles.first(), last_tile) : std::min(tiles.second(), last_tile) & ~3U;
  }

  [[nodiscard]] constexpr std::uint32_t place(std::uint32_t i, std::uint32_t last_place) const {
    const std::uint32_t even = i < 2 ? places.first() : places.second();
    return std::min(even & ~(Places::of_point - 1), last_place) ^ i % 2 * 2 * Places::of_row;
  }

  Share tiles;   // of cell 0, and the first of the four
  Share places;  // of cell 0, with the flag, and of cell 2
};

struct alignas(16) CellGroups {
  CellGroup group[2];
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

  // A damaged share must not lead outside the tile or a table. In a transfer these are the last
  // place and the last row tile.
  std::uint32_t most_first;
  std::uint32_t most_second;

  // Across the bands a job takes two values of each, half a band apart.
  std::uint32_t jobs;
  std::uint32_t halves;  // whether it also does the root's butterfly of radix 2 on those
};

// The load, the inverse transform, the carries, the forward transform and the store.
struct ColumnStages {
  std::array<ColumnStage, 11> list;
  std::uint32_t carry;      // its number
  const Share* shares;      // each thread's for each stage and one more; blank where unused
  const CellGroups* cells;  // each thread's in both transfers
};

}  // namespace lehmer::kernels::ntt
