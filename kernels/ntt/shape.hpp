// The geometry of the integer engine's two passes. docs/ntt-engine.md explains it.
#pragma once

#include <cstdint>

namespace lehmer::kernels::ntt {

// A matrix of N / 2 points. Its rows fall into `odd` bands, which are transformed apart.
struct Shape {
  std::uint32_t odd;  // 1, 3, 7, 9 or 21
  std::uint32_t log_band_rows;
  std::uint32_t log_columns;
  std::uint32_t log_parts;  // a row goes through shared memory in this many parts

  constexpr bool operator==(const Shape&) const = default;

  // The bytes of a point in each field.
  static constexpr std::uint32_t m61_bytes = 16;
  static constexpr std::uint32_t m31_bytes = 8;

  [[nodiscard]] constexpr std::uint32_t band_rows() const { return 1U << log_band_rows; }
  [[nodiscard]] constexpr std::uint32_t rows() const { return odd << log_band_rows; }
  [[nodiscard]] constexpr std::uint32_t columns() const { return 1U << log_columns; }
  [[nodiscard]] constexpr std::uint32_t fft_length() const { return 2 * rows() * columns(); }

  // A column tile is two columns in both fields, and the block's ticket.
  [[nodiscard]] constexpr std::uint32_t column_tiles() const { return columns() / 2; }
  [[nodiscard]] constexpr std::uint32_t column_points() const { return 2 * rows(); }
  [[nodiscard]] constexpr std::uint32_t column_bytes() const {
    return column_points() * (m61_bytes + m31_bytes) + 16;
  }

  // A row tile is a row and its mirror: one part of them at a time, in one field.
  [[nodiscard]] constexpr std::uint32_t row_tiles() const { return rows() / 2 + odd; }
  [[nodiscard]] constexpr std::uint32_t log_part_points() const {
    return log_columns + 1 - log_parts;
  }
  [[nodiscard]] constexpr std::uint32_t row_bytes() const { return m61_bytes << log_part_points(); }

  // Points from one row tile to the next. The padding spreads a column over the memory channels.
  [[nodiscard]] constexpr std::uint32_t pitch() const { return 2 * columns() + 16; }

  // The even rows lead a tile each. Rows 0 and 1 of a band are their own mirrors, so the last tiles
  // are for each band's row 1.
  [[nodiscard]] constexpr std::uint32_t leading_row(std::uint32_t tile) const {
    return tile < rows() / 2 ? 2 * tile : (tile - rows() / 2) * band_rows() + 1;
  }

  // That row's place in its band.
  [[nodiscard]] constexpr std::uint32_t band_row(std::uint32_t tile) const {
    return leading_row(tile) & (band_rows() - 1);
  }
};

// A kernel's registers are limited so that this many threads fit a multiprocessor.
inline constexpr std::uint32_t resident_threads = 768;

}  // namespace lehmer::kernels::ntt
