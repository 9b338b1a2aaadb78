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
  static constexpr unsigned size = chain_words;

  // Word j is in band j mod odd, and there at j mod (N / odd). That makes the bands independent
  // convolutions, once they are transformed across.
  LEHMER_DEVICE Chain(const Arguments& arguments, const ColumnTile& tile, unsigned tile_index,
                      unsigned row)
      : arguments_(arguments),
        tile_(tile),
        first_word_((2 * row << arguments.shape.log_columns) + size * tile_index) {
    const Shape& shape = arguments.shape;
    const WordGrid& grid = arguments.state.grid;
    const PhaseAndWeight start = arguments.row_starts[row];
    const std::uint32_t phase =
        grid.add_phases(start.phase, arguments.tile_steps[tile_index].phase);
    check_weight_ = start.weight.halved_if(phase < start.phase);
    expose(Site::weight, check_weight_);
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
    for (unsigned i = 0; i < size; ++i) {
      Word& word = words_[i];
      auto m61_weight = arguments_.m61.inverse_weights[word.m61_log];
      auto m31_weight = arguments_.m31.inverse_weights[word.m31_log];
      expose(Site::weight, m61_weight);
      expose(Site::weight, m31_weight);
      Coefficient coefficient(tile_.m61.part(word.place) * m61_weight,
                              tile_.m31.part(word.place) * m31_weight);
      expose(Site::coefficient, coefficient);
      largest = max(largest, coefficient.size());
      if (i != 0) add_to(carried_, sum, i);
      sum += coefficient.low;
      word.value = split_long_word(sum, width(word));
      sum += static_cast<std::uint64_t>(std::int64_t{coefficient.high})
             << (M61::bits - width(word));
      expose(Site::word, word.value);
      expose(Site::carry, sum);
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
    auto sum = static_cast<std::uint64_t>(carry);
    const auto carry_through = [&](unsigned i) {
      expose(Site::carry, sum);
      add_to(carried_, sum, i);
      sum += words_[i].value;
      words_[i].value = split_long_word(sum, width(words_[i]));
    };
    const auto leave_in = [&](unsigned i) {
      add_to(carried_, sum, i);
      expose(Site::carry, sum);
      words_[i].value += static_cast<std::int64_t>(sum);
    };
    carry_through(0);
    if (arguments_.state.grid.narrow_width >= 32) return leave_in(1);
    carry_through(1);
    carried_.fold();
    carry_through(2);
    leave_in(3);
  }

  // That word may end up twice its usual size.
  LEHMER_DEVICE void subtract(Subtrahend subtrahend) {
    if (subtrahend.word - first_word_ >= size) return;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      if (first_word_ + i == subtrahend.word) words_[i].value -= std::int64_t{1} << subtrahend.bit;
    }
  }

  // For the exact check, relative to the tile's first word.
  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_carries() const {
    Sum sum = carried_;
    expose(Site::sum, sum);
    return sum.total() * check_weight_;
  }

  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_words() const {
    Sum sum;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      if (i == Sum::room) sum.fold();
      add_to(sum, words_[i].value, i);
    }
    return sum.total() * check_weight_;
  }

  LEHMER_DEVICE void load() {
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      const Halves halves = in_memory(i);
      words_[i].value = halves.low + (std::int64_t{halves.high} << low_half_width(words_[i]));
    }
  }

  LEHMER_DEVICE void store() const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      std::int64_t rest = words_[i].value;
      expose(Site::word, rest);
      const std::int32_t low = split_word(rest, low_half_width(words_[i]));
      in_memory(i) = {low, static_cast<std::int32_t>(rest)};
    }
  }

  LEHMER_DEVICE void weigh() const {
    LEHMER_UNROLL
    for (Word word : words_) {
      expose(Site::word, word.value);
      expose(Site::weight, word.m61_log);
      expose(Site::weight, word.m31_log);
      tile_.m61.part(word.place) = M61::of(word.value).times_two_to(word.m61_log);
      tile_.m31.part(word.place) = M31::of(word.value).times_two_to(word.m31_log);
    }
  }

 private:
  using Sum = WeightedSum<std::int64_t>;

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
    return arguments_.state.grid.width(word.phase);
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t low_half_width(const Word& word) const {
    return arguments_.half_grid.width(2 * word.phase);
  }

  [[nodiscard]] LEHMER_DEVICE Halves& in_memory(unsigned i) const {
    return reinterpret_cast<Halves*>(arguments_.halves)[first_word_ + i];
  }

  LEHMER_DEVICE void add_to(Sum& sum, std::uint64_t value, unsigned i) const {
    sum.add(static_cast<std::int64_t>(value), arguments_.check_steps[i],
            words_[i].phase < words_[0].phase);
  }

  const Arguments& arguments_;
  const ColumnTile& tile_;
  std::uint32_t first_word_;
  Word words_[size]{};
  CheckNumber check_weight_{};  // of the first word
  Sum carried_;
};

}  // namespace lehmer::kernels::ntt
