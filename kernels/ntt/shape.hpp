// The geometry of the integer engine's two passes. docs/ntt-engine.md explains it.
#pragma once

#include <bit>
#include <cstdint>

namespace lehmer::kernels::ntt {

// A matrix of N / 2 points. Its rows fall into `odd` bands, which are transformed apart.
struct Shape {
  std::uint32_t odd;            // 1, 3, 7, 9 or 21
  std::uint32_t log_band_rows;  // 3 or more
  std::uint32_t log_columns;
  std::uint32_t log_parts;  // a row of over 2048 points is split into this many parts of 2048
  std::uint32_t log_laps;   // so many column tiles, at most 16, take turns at a slot for a carry

  constexpr bool operator==(const Shape&) const = default;

  // The bytes of a point in each field.
  static constexpr std::uint32_t m61_bytes = 16;
  static constexpr std::uint32_t m31_bytes = 8;

  [[nodiscard]] constexpr std::uint32_t band_rows() const { return 1U << log_band_rows; }
  [[nodiscard]] constexpr std::uint32_t rows() const { return odd << log_band_rows; }
  [[nodiscard]] constexpr std::uint32_t columns() const { return 1U << log_columns; }
  [[nodiscard]] constexpr std::uint32_t fft_length() const { return 2 * rows() * columns(); }

  // A column tile is two columns in both fields.
  [[nodiscard]] constexpr std::uint32_t column_tiles() const { return columns() / 2; }
  [[nodiscard]] constexpr std::uint32_t column_points() const { return 2 * rows(); }
  [[nodiscard]] constexpr std::uint32_t column_bytes() const {
    return column_points() * (m61_bytes + m31_bytes);
  }

  // A thread for each butterfly of 8 points. Three, six or seven warps would load a
  // multiprocessor's four schedulers unevenly.
  [[nodiscard]] constexpr std::uint32_t column_threads() const {
    const std::uint32_t warps = (column_points() + 255) / 256;
    return 32 * (warps == 5 ? warps : std::bit_ceil(warps));
  }

  // A row tile is a row and its mirror. A block takes one part of them, in one field. Each warp has
  // eight chunks of 32 points of both, or as many as there are.
  static constexpr std::uint32_t row_warp_bytes = 6016;
  [[nodiscard]] constexpr std::uint32_t row_tiles() const { return rows() / 2 + odd; }
  [[nodiscard]] constexpr std::uint32_t row_blocks() const { return 2 * row_tiles() << log_parts; }
  [[nodiscard]] constexpr std::uint32_t log_part_points() const {
    return log_columns + 1 - log_parts;
  }
  [[nodiscard]] constexpr std::uint32_t row_chunks() const { return columns() / 32 >> log_parts; }
  [[nodiscard]] constexpr std::uint32_t row_warps() const { return (row_chunks() + 7) / 8; }

  // The points of a multiplicand's spectrum in one part of a row tile.
  [[nodiscard]] constexpr std::uint32_t factor_points() const { return row_warps() * 2 * 256; }
  [[nodiscard]] constexpr std::uint32_t row_bytes() const { return row_warps() * row_warp_bytes; }

  // Points from one row tile to the next. The padding spreads a column over the memory channels.
  [[nodiscard]] constexpr std::uint32_t pitch() const { return 2 * columns() + 16; }

  // Row tiles are stored in sets of eight.
  [[nodiscard]] constexpr std::uint32_t matrix_points() const {
    return (row_tiles() + 7) / 8 * 8 * pitch();
  }

  // The even rows lead a tile each. Rows 0 and 1 of a band are their own mirrors, so the last tiles
  // are for each band's row 1.
  [[nodiscard]] constexpr std::uint32_t leading_row(std::uint32_t tile) const {
    return tile < rows() / 2 ? 2 * tile : (tile - rows() / 2) * band_rows() + 1;
  }

  // That row's place in its band.
  [[nodiscard]] constexpr std::uint32_t band_row(std::uint32_t tile) const {
    return leading_row(tile) & (band_rows() - 1);
  }

  // The tile's place among those of its band.
  [[nodiscard]] constexpr std::uint32_t band_tile(std::uint32_t tile) const {
    return band_row(tile) == 1 ? band_rows() / 2 : band_row(tile) / 2;
  }
};

// A kernel's registers are limited so that this many threads fit a multiprocessor.
inline constexpr std::uint32_t resident_threads = 512;

}  // namespace lehmer::kernels::ntt
