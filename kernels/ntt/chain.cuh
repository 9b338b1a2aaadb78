// The four neighbouring words that a column tile has in one row: their weights and their carries.
#pragma once

#include "ntt/coefficient.cuh"
#include "ntt/column_tile.cuh"

namespace lehmer::kernels::ntt {

// A coefficient is below N 4^width, so at most about N is left of a carry after one word more. That
// suits a word of over 32 bits, and then only two words of a chain wait for the carry into it.
inline constexpr std::uint32_t least_long_width = 33;

template <bool HasLongWords>
class Chain {
 public:
  static constexpr unsigned size = chain_words;

  // Words from `first` to before `end`.
  struct Span {
    unsigned first;
    unsigned end;
  };
  static LEHMER_DEVICE Span waiting() { return {0, HasLongWords ? 2 : size}; }
  static LEHMER_DEVICE Span settled() { return {waiting().end, size}; }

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
  LEHMER_DEVICE std::int64_t normalize(Subtrahend subtrahend, bool triples,
                                       std::uint32_t& largest) {
    Coefficient coefficients[size];
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      Word word = words_[i];
      expose(Site::weight, word.m61_log);
      expose(Site::weight, word.m31_log);
      coefficients[i] = {tile_.m61.part(word.place).times_two_to(M61::bits - word.m61_log),
                         tile_.m31.part(word.place).times_two_to(M31::bits - word.m31_log)};
      expose(Site::coefficient, coefficients[i]);
      largest = max(largest, coefficients[i].size());
    }
    if (triples) {
      LEHMER_UNROLL
      for (Coefficient& each : coefficients) each.triple_low();
    }
    if (subtrahend.word - first_word_ < size) {
      LEHMER_UNROLL
      for (unsigned i = 0; i < size; ++i) {
        coefficients[i].low -= std::uint64_t{first_word_ + i == subtrahend.word} << subtrahend.bit;
      }
    }
    std::uint64_t sum = 0;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      if (i != 0) add_to(carried_, sum, i);
      sum += coefficients[i].low;
      split(words_[i], sum, coefficients[i].high, triples ? 3 : 1);
      expose(Site::word, words_[i].value);
      expose(Site::carry, sum);
    }
    return static_cast<std::int64_t>(sum);
  }

  // The words that wait for the carry do so in the tile, with the check's sum.
  LEHMER_DEVICE void set_aside() const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) {
      tile_.m61.part(words_[i].place) = M61::of(words_[i].value);
    }
    tile_.m31.part(words_[0].place).twice = total_of(carried_).form;
  }

  // Returns the sum of all the chain's carries, relative to the tile's first word.
  LEHMER_DEVICE CheckNumber take_back_with(std::int64_t carry) {
    auto sum = static_cast<std::uint64_t>(carry);
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) {
      if (i == Sum::room) carried_.fold();
      expose(Site::carry, sum);
      add_to(carried_, sum, i);
      sum += tile_.m61.part(words_[i].place).value;
      if (i + 1 == waiting().end) {
        words_[i].value = static_cast<std::int64_t>(sum);
      } else {
        split(words_[i], sum, 0, 1);
      }
    }
    const CheckNumber earlier{tile_.m31.part(words_[0].place).twice};
    return (earlier + total_of(carried_)) * check_weight_;
  }

  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_words(Span span) const {
    Sum sum;
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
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

  LEHMER_DEVICE void store(Span span) const {
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
      std::int64_t rest = words_[i].value;
      expose(Site::word, rest);
      const std::int32_t low = split_word(rest, low_half_width(words_[i]));
      in_memory(i) = {low, static_cast<std::int32_t>(rest)};
    }
  }

  LEHMER_DEVICE void weigh(Span span) const {
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
      Word word = words_[i];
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

  // Splits sum + 2^61 times high into a balanced word and a carry, which is left in `sum`. That is
  // in two's complement, which lets damaged data overflow.
  LEHMER_DEVICE void split(Word& word, std::uint64_t& sum, std::int32_t high,
                           std::int32_t times) const {
    const std::uint32_t width = arguments_.state.grid.width(word.phase);
    if constexpr (HasLongWords) {
      const std::uint32_t upper = upper_register(sum);
      const auto top = static_cast<std::uint32_t>(sign_extend(upper, width - 32));
      word.value = static_cast<std::int64_t>(std::uint64_t{top} << 32 | (sum & 0xFFFF'FFFF));
      const std::int64_t rest =
          std::int64_t{high} * (times << (M61::bits - 32)) + static_cast<std::int32_t>(upper - top);
      sum = static_cast<std::uint64_t>(rest >> (width - 32) % 32);
    } else {
      word.value = static_cast<std::int64_t>(sum << (64 - width)) >> (64 - width);
      sum = static_cast<std::uint64_t>(static_cast<std::int64_t>(sum - word.value) >> width) +
            (static_cast<std::uint64_t>(std::int64_t{high} * times) << (M61::bits - width));
    }
  }

  static LEHMER_DEVICE CheckNumber total_of(Sum sum) {
    expose(Site::sum, sum);
    return sum.total();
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
