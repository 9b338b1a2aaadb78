// The four neighbouring words that a column tile has in one row: their weights and their carries.
#pragma once

#include "ntt/coefficient.cuh"
#include "ntt/column_tile.cuh"

namespace lehmer::kernels::ntt {

// Splits `sum` into a balanced word of `width` bits, which it returns, and a carry left in `sum`.
// Both are in two's complement, which lets damaged data overflow.
LEHMER_HOST_DEVICE std::int64_t split_long_word(std::uint64_t& sum, std::uint32_t width) {
  const std::int64_t word = static_cast<std::int64_t>(sum << (64 - width)) >> (64 - width);
  sum = static_cast<std::uint64_t>(static_cast<std::int64_t>(sum - word) >> width);
  return word;
}

class Chain {
 public:
  static constexpr unsigned size = 4;

  // Word j is in band j mod odd, and there at j mod (N / odd). That makes the bands independent
  // convolutions, once they are transformed across.
  LEHMER_DEVICE Chain(const Arguments& arguments, const ColumnTile& tile, unsigned tile_index,
                      unsigned row)
      : arguments_(arguments),
        tile_(tile),
        first_word_((2 * row << arguments.shape.log_columns) + size * tile_index) {
    const Shape& shape = arguments.shape;
    const WordGrid& grid = arguments.grid;
    const std::uint32_t phase =
        wrapped(arguments.row_phases[row] + arguments.tile_phases[tile_index], grid.length);
    // Exact for 2^25 words, and far cheaper than a division.
    const auto quotient =
        static_cast<unsigned>(std::uint64_t{2 * first_word_} * arguments.odd_reciprocal >> 32);
    const unsigned band = first_word_ - quotient * shape.odd;
    const unsigned band_parts = size << shape.log_band_rows;
    const unsigned parts = band_parts * shape.odd;
    Word word{.value = 0,
              .place = band * band_parts + (size * row & (band_parts - 1)),
              .phase = phase,
              .m61_log = arguments.m61.weights.log_at(phase),
              .m31_log = arguments.m31.weights.log_at(phase)};
    LEHMER_UNROLL
    for (Word& each : words_) {
      each = word;
      const bool is_wide = word.phase < grid.wide_words;
      word.place = wrapped(word.place + band_parts + 1, parts);
      word.phase += (is_wide ? grid.length : 0) - grid.wide_words;
      word.m61_log = arguments.m61.weights.log_after(word.m61_log, is_wide);
      word.m31_log = arguments.m31.weights.log_after(word.m31_log, is_wide);
    }
  }

  // Takes the words from a convolution as if no carry came in, and returns the carry out. `largest`
  // is a running maximum of Coefficient::size.
  LEHMER_DEVICE std::int64_t normalize(std::uint32_t& largest) {
    std::uint64_t sum = 0;
    LEHMER_UNROLL
    for (Word& word : words_) {
      const Coefficient coefficient(
          tile_.m61.part(word.place) * arguments_.m61.inverse_weights[word.m61_log],
          tile_.m31.part(word.place) * arguments_.m31.inverse_weights[word.m31_log]);
      largest = max(largest, coefficient.size());
      sum += coefficient.low;
      word.value = split_long_word(sum, width(word));
      sum += static_cast<std::uint64_t>(std::int64_t{coefficient.high})
             << (M61::bits - width(word));
    }
    return static_cast<std::int64_t>(sum);
  }

  // The words wait in the tile for their carry.
  LEHMER_DEVICE void set_aside() const {
    LEHMER_UNROLL
    for (const Word& word : words_) tile_.m61.part(word.place) = M61::of(word.value);
  }

  // A coefficient is below N 4^width, so at most about N is left of a carry after two words. That
  // suits a word of 32 bits, and narrower ones pass it on to the last.
  LEHMER_DEVICE void take_back_with(std::int64_t carry) {
    LEHMER_UNROLL
    for (Word& word : words_) {
      word.value = static_cast<std::int64_t>(tile_.m61.part(word.place).value);
    }
    std::uint64_t sum = static_cast<std::uint64_t>(carry) + words_[0].value;
    words_[0].value = split_long_word(sum, width(words_[0]));
    if (arguments_.grid.narrow_width >= 32) {
      words_[1].value += static_cast<std::int64_t>(sum);
      return;
    }
    LEHMER_UNROLL
    for (unsigned i = 1; i < size - 1; ++i) {
      sum += words_[i].value;
      words_[i].value = split_long_word(sum, width(words_[i]));
    }
    words_[size - 1].value += static_cast<std::int64_t>(sum);
  }

  // The subtrahend is for one of the halves. Its word may end up twice its usual size.
  LEHMER_DEVICE void subtract(Subtrahend subtrahend) {
    if (subtrahend.word / 2 - first_word_ >= size) return;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      if (first_word_ + i != subtrahend.word / 2) continue;
      words_[i].value -= std::int64_t{subtrahend.amount}
                         << (subtrahend.word % 2 * low_half_width(words_[i]));
    }
  }

  // Both return the checksum of the halves.
  LEHMER_DEVICE std::uint32_t load() {
    std::uint32_t checksum = 0;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      const Halves halves = in_memory(i);
      words_[i].value = halves.low + (std::int64_t{halves.high} << low_half_width(words_[i]));
      checksum += checksum_of(halves, i);
    }
    return checksum;
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t store() const {
    std::uint32_t checksum = 0;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      std::int64_t rest = words_[i].value;
      const std::int32_t low = split_word(rest, low_half_width(words_[i]));
      const Halves halves{low, static_cast<std::int32_t>(rest)};
      in_memory(i) = halves;
      checksum += checksum_of(halves, i);
    }
    return checksum;
  }

  LEHMER_DEVICE void weigh() const {
    LEHMER_UNROLL
    for (const Word& word : words_) {
      tile_.m61.part(word.place) = M61::of(word.value).times_two_to(word.m61_log);
      tile_.m31.part(word.place) = M31::of(word.value).times_two_to(word.m31_log);
    }
  }

 private:
  struct Word {
    std::int64_t value;
    unsigned place;  // for SharedPoints::part
    std::uint32_t phase;
    std::uint32_t m61_log;  // of its weight in each field
    std::uint32_t m31_log;
  };

  struct alignas(8) Halves {
    std::int32_t low;
    std::int32_t high;
  };

  [[nodiscard]] LEHMER_DEVICE std::uint32_t width(const Word& word) const {
    return arguments_.grid.width(word.phase);
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t low_half_width(const Word& word) const {
    return arguments_.state.grid.width(2 * word.phase);
  }

  [[nodiscard]] LEHMER_DEVICE Halves& in_memory(unsigned i) const {
    return reinterpret_cast<Halves*>(arguments_.halves)[first_word_ + i];
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t checksum_of(Halves halves, unsigned i) const {
    const std::uint32_t index = 2 * (first_word_ + i);
    return checksum_term(index, halves.low) + checksum_term(index + 1, halves.high);
  }

  const Arguments& arguments_;
  const ColumnTile& tile_;
  std::uint32_t first_word_;
  Word words_[size]{};
};

}  // namespace lehmer::kernels::ntt
