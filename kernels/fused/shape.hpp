// The geometry of one pass of the fused engine. docs/fused-engine.md has the picture.
#pragma once

namespace lehmer::kernels::fused {

// A small DFT of x[i] w^i, where w is its twist. It runs as one layer for each prime factor, and a
// layer of prime P takes P - 1 powers of w.
struct Radix {
  int size;
  bool centred = false;  // i runs from -size / 2 instead of 0; x[i] is held at i mod size

  // The prime of the layer that follows those whose product is `done`.
  [[nodiscard]] constexpr int prime_after(int done) const {
    if (centred && done == 1) return 2;
    for (int prime = 13; prime > 2; prime -= 2) {
      if (prime != 9 && size / done % prime == 0) return prime;
    }
    return 2;
  }

  [[nodiscard]] constexpr int powers() const {
    int count = 0;
    for (int done = 1; done < size; done *= prime_after(done)) count += prime_after(done) - 1;
    return count;
  }

  // The exponent of the `index`-th power that the layers take.
  [[nodiscard]] constexpr int exponent(int index) const {
    if (centred && index == 0) return -size / 2;
    for (int done = 1;; done *= prime_after(done)) {
      const int prime = prime_after(done);
      if (index < prime - 1) return size / (done * prime) * (index + 1);
      index -= prime - 1;
    }
  }
};

// A block's tile is two lines: two neighbouring columns, or the rows k and -k. It is stored as a
// sequence of runs, each of which is the tile's part of one such pair of rows or of one column.
struct Shape {
  bool is_column;
  int outer;  // the radices of a line's three stages, from memory inwards
  int middle;
  int inner;
  int threads;
  int blocks;  // how many should fit a multiprocessor's registers

  constexpr bool operator==(const Shape&) const = default;

  [[nodiscard]] constexpr int length() const { return outer * middle * inner; }
  [[nodiscard]] constexpr int points() const { return 2 * length(); }

  // A column's run has a side for row k and a side for row -k.
  [[nodiscard]] constexpr int sides() const { return is_column ? 2 : 1; }
  [[nodiscard]] constexpr int run_points() const { return 2 * sides(); }

  // Rows 0 and length / 2 are their own mirrors, so a column has one run more than half its length.
  [[nodiscard]] constexpr int runs() const { return is_column ? length() / 2 + 1 : length(); }

  // The k of the rows k and -k in a column's run, or the column in a row's. Tile::cell has the
  // reason for the swaps.
  [[nodiscard]] constexpr int line_of_run(int run) const {
    return is_column ? run ^ (run / inner / 2 % 2) : run;
  }

  // The outer stage leaves `outer` shorter transforms, which in a column lie two side by side.
  [[nodiscard]] constexpr int sub_length() const { return middle * inner; }

  // The inner stage has one butterfly a line at each position.
  [[nodiscard]] constexpr int positions() const { return outer * middle; }

  // Output m of the butterfly at `position` is point first_point(position) + m positions().
  [[nodiscard]] constexpr unsigned first_point(unsigned position) const {
    const unsigned group = position / sides();
    return group / middle + position % sides() * (outer / 2) + group % middle * outer;
  }

  [[nodiscard]] constexpr unsigned position_of(unsigned point) const {
    const unsigned sub = point % outer;
    const unsigned per_side = outer / sides();
    return (sub % per_side * middle + point / outer) * sides() + sub / per_side;
  }

  // The copy engine moves a column tile as equal boxes of at most 256 runs and whole 128 bytes.
  [[nodiscard]] constexpr int boxes() const { return (runs() + 255) / 256; }
  [[nodiscard]] constexpr int box_runs() const {
    return ((runs() + boxes() - 1) / boxes() + 1) / 2 * 2;
  }
  [[nodiscard]] constexpr int cells() const {
    return is_column ? boxes() * box_runs() * run_points() : points();
  }

  [[nodiscard]] constexpr Radix first_radix() const { return {outer, is_column}; }

  // The twiddles that depend on the line, for the three inward stages. Two rows share theirs.
  [[nodiscard]] constexpr int line_twiddles() const {
    return first_radix().powers() + Radix{middle}.powers() + Radix{inner}.powers();
  }
  [[nodiscard]] constexpr int tile_twiddles() const { return sides() * line_twiddles(); }

  // The size of a Tile.
  [[nodiscard]] constexpr int shared_bytes() const { return 16 * (cells() + tile_twiddles()) + 64; }
};

constexpr Shape column(int outer, int middle, int inner, int threads, int blocks) {
  return {true, outer, middle, inner, threads, blocks};
}

constexpr Shape row(int outer, int middle, int inner, int threads, int blocks) {
  return {false, outer, middle, inner, threads, blocks};
}

}  // namespace lehmer::kernels::fused
