// The four neighbouring words that a column tile has in one row: their weights and their carries.
#pragma once

#include "ntt/arguments.hpp"
#include "ntt/chain_sum.cuh"
#include "ntt/coefficient.cuh"
#include "ntt/tile_points.cuh"

namespace lehmer::kernels::ntt {

// Returns what `advance_weights` does.
template <unsigned Odd>
LEHMER_DEVICE std::uint32_t advance(const Arguments& arguments, WordMark& mark,
                                    const WordStep& step, std::uint32_t base = 0) {
  const unsigned bands = Odd == any_odd ? arguments.shape.odd : Odd;
  mark.band = Odd == 1 ? 0 : less_if_at_least(mark.band + step.band, bands);
  return advance_weights(mark, step, arguments.state.grid.length, base);
}

// A Subtrahend by its row and its word of the chain. In other tiles it has no row.
struct TileSubtrahend {
  LEHMER_DEVICE TileSubtrahend(const Shape& shape, unsigned tile_index, Subtrahend two)
      : row((two.word / chain_words & (shape.column_tiles() - 1)) == tile_index
                ? two.word / 2 >> shape.log_columns
                : ~0U),
        word(two.word % chain_words),
        bit(two.bit) {}

  unsigned row;
  unsigned word;
  unsigned bit;
};

template <unsigned Odd, bool HasLongWords>
class Chain {
 public:
  static constexpr unsigned size = chain_words;

  // Words from `first` to before `end`.
  struct Span {
    unsigned first;
    unsigned end;
  };
  static LEHMER_DEVICE Span all() { return {0, size}; }
  static LEHMER_DEVICE Span waiting() { return {0, HasLongWords ? 2 : size}; }
  static LEHMER_DEVICE Span settled() { return {waiting().end, size}; }

  // Word j is in band j mod odd, and there at j mod (N / odd). That makes the bands independent
  // convolutions, once they are transformed across. `mark` is that of the first word.
  LEHMER_DEVICE Chain(const Arguments& arguments, unsigned tile_index, unsigned row, WordMark mark)
      : arguments_(arguments),
        tile_(arguments.places),
        row_(row),
        first_word_((2 * row << arguments.shape.log_columns) + size * tile_index) {
    const Places& places = arguments.places;
    const unsigned first = places.swizzled(row * Places::of_row & (places.in_band - 1));
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      const unsigned in_band = (first ^ i / 2 * Places::of_point) + i % 2 * Places::of_part;
      Word& word = words_[i];
      word.place = (Odd == 1 ? 0 : mark.band * places.in_band) + in_band;
      word.lag = mark.lag;
      word.m61_log = mark.m61_log;
      word.m31_log = mark.m31_log;
      word.over_32 = advance<Odd>(arguments, mark, arguments.word_step,
                                  arguments.state.grid.narrow_width - 32);
    }
  }

  // Whether its thread has another.
  [[nodiscard]] LEHMER_DEVICE bool has_successor() const {
    return row_ + blockDim.x < arguments_.shape.rows();
  }

  // Takes the words from a conjugated convolution as if no carry came in, and returns the carry
  // out. `largest` is a running maximum of Coefficient::size.
  LEHMER_DEVICE std::int64_t normalize(TileSubtrahend subtrahend, bool triples,
                                       std::uint32_t& largest) {
    const Values<M61> wide = read<M61>(all());
    const Values<M31> narrow = read<M31>(all());
    Coefficient coefficients[size];
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      Word word = words_[i];
      expose(Site::weight, word.m61_log);
      expose(Site::weight, word.m31_log);
      coefficients[i] = {wide.values[i].over_two_to(word.m61_log),
                         narrow.values[i].over_two_to(word.m31_log)};
      if (i % 2 == 1) coefficients[i] = -coefficients[i];
      expose(Site::coefficient, coefficients[i]);
      largest = max(largest, coefficients[i].size());
    }
    if (triples) {
      LEHMER_UNROLL
      for (Coefficient& each : coefficients) each.triple_low();
    }
    if (subtrahend.row == row_) [[unlikely]] {
      LEHMER_UNROLL
      for (unsigned i = 0; i < size; ++i) {
        coefficients[i].low -= std::uint64_t{i == subtrahend.word} << subtrahend.bit;
      }
    }
    std::uint64_t sum = 0;
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      if (i != 0) carried_.add(sum, i, arguments_.check_steps, has_wrapped(i));
      sum += coefficients[i].low;
      split(words_[i], sum);
      sum = with_high(words_[i], sum, coefficients[i].high, triples ? 3 : 1);
      expose(Site::word, words_[i].value);
      expose(Site::carry, sum);
    }
    return static_cast<std::int64_t>(sum);
  }

  // The words that wait for the carry do so in the tile, with the check's sum.
  LEHMER_DEVICE void set_aside() {
    Values<M61> words{};
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) words.values[i] = M61::of(words_[i].value);
    write(waiting(), words);
    if constexpr (!HasLongWords) carried_.fold();
    expose(Site::sum, carried_);
    write<M31>({0, 2},
               {{{static_cast<std::uint32_t>(carried_.value)}, {upper_register(carried_.value)}}});
  }

  LEHMER_DEVICE void take_back_with(std::int64_t carry) {
    const Values<M61> words = read<M61>(waiting());
    const Values<M31> earlier = read<M31>({0, 2});
    carried_.value = std::uint64_t{earlier.values[1].twice} << 32 | earlier.values[0].twice;
    auto sum = static_cast<std::uint64_t>(carry);
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) {
      expose(Site::carry, sum);
      if (HasLongWords && i == 1) {
        carried_.add_short(static_cast<std::int32_t>(sum), arguments_.check_steps, has_wrapped(i));
      } else {
        carried_.add(sum, i, arguments_.check_steps, has_wrapped(i));
      }
      sum += words.values[i].value;
      if (i + 1 == waiting().end) {
        words_[i].value = static_cast<std::int64_t>(sum);
      } else {
        split(words_[i], sum);
      }
    }
  }

  // `tile_phase` is that of the tile's first word.
  LEHMER_DEVICE void add_carries_to(TileSum& total, std::uint32_t tile_phase) const {
    add_to(total, carried_, tile_phase);
  }

  LEHMER_DEVICE void add_words_to(TileSum& total, Span span, std::uint32_t tile_phase) const {
    ChainSum sum;
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
      sum.add(static_cast<std::uint64_t>(words_[i].value), i, arguments_.check_steps,
              has_wrapped(i));
    }
    add_to(total, sum, tile_phase);
    total.fold();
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
    Values<M61> wide{};
    Values<M31> narrow{};
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
      Word word = words_[i];
      expose(Site::word, word.value);
      expose(Site::weight, word.m61_log);
      expose(Site::weight, word.m31_log);
      wide.values[i] = M61::of(word.value).times_two_to(word.m61_log);
      narrow.values[i] = M31::of(word.value).times_two_to(word.m31_log);
    }
    write(span, wide);
    write(span, narrow);
  }

 private:
  template <class F>
  struct Values {
    F values[size];
  };

  struct Word {
    std::int64_t value;
    unsigned place;
    std::uint32_t lag;
    std::uint32_t over_32;  // its width less 32, modulo 2^32
    std::uint32_t m61_log;  // of its weight in each field
    std::uint32_t m31_log;
  };

  struct alignas(8) Halves {
    std::int32_t low;
    std::int32_t high;
  };

  // Splits `sum` into a balanced word and a carry, which is left in it. That is in two's
  // complement, which lets damaged data overflow.
  static LEHMER_DEVICE void split(Word& word, std::uint64_t& sum) {
    if constexpr (HasLongWords) {
      const std::uint32_t upper = upper_register(sum);
      const auto top = static_cast<std::uint32_t>(sign_extend(upper, word.over_32));
      word.value = static_cast<std::int64_t>(std::uint64_t{top} << 32 | (sum & 0xFFFF'FFFF));
      const std::int64_t carry = static_cast<std::int32_t>(upper - top) >> word.over_32;
      sum = static_cast<std::uint64_t>(carry);
    } else {
      const std::uint32_t width = word.over_32 + 32;
      word.value = static_cast<std::int64_t>(sum << (64 - width)) >> (64 - width);
      sum = static_cast<std::uint64_t>(static_cast<std::int64_t>(sum - word.value) >> width);
    }
  }

  // The carry out of a word, with that from 2^61 times high in it.
  static LEHMER_DEVICE std::uint64_t with_high(const Word& word, std::uint64_t carry,
                                               std::int32_t high, std::int32_t times) {
    const std::uint32_t shift = M61::bits - 32 - word.over_32;
    if constexpr (HasLongWords)
      return wide_mul_add(high, times << (M61::bits - 32) >> word.over_32, carry);
    return carry + (static_cast<std::uint64_t>(std::int64_t{high} * times) << shift);
  }

  // With one band, two words are a point.
  template <class F>
  [[nodiscard]] LEHMER_DEVICE Values<F> read(Span span) const {
    Values<F> all{};
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; i += 2) {
      const Gaussian<F> pair = Odd == 1 ? tile_.load<F>(words_[i].place)
                                        : Gaussian<F>{tile_.part<F>(words_[i].place),
                                                      tile_.part<F>(words_[i + 1].place)};
      all.values[i] = pair.re;
      all.values[i + 1] = pair.im;
    }
    return all;
  }

  template <class F>
  LEHMER_DEVICE void write(Span span, const Values<F>& all) const {
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; i += 2) {
      if constexpr (Odd == 1) {
        tile_.store<F>(words_[i].place, {all.values[i], all.values[i + 1]});
      } else {
        tile_.part<F>(words_[i].place) = all.values[i];
        tile_.part<F>(words_[i + 1].place) = all.values[i + 1];
      }
    }
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t low_half_width(const Word& word) const {
    return arguments_.half_grid.width(2 * ~word.lag);
  }

  [[nodiscard]] LEHMER_DEVICE Halves& in_memory(unsigned i) const {
    return reinterpret_cast<Halves*>(arguments_.halves)[first_word_ + i];
  }

  // Whether the phase wrapped around between the first word and word i.
  [[nodiscard]] LEHMER_DEVICE bool has_wrapped(unsigned i) const {
    return words_[i].lag > words_[0].lag;
  }

  LEHMER_DEVICE void add_to(TileSum& total, ChainSum sum, std::uint32_t tile_phase) const {
    StepWeight<std::int64_t> step = load_constant(arguments_.row_checks + row_);
    expose(Site::weight, step);
    expose(Site::sum, sum);
    total.add(static_cast<std::int64_t>(sum.value), step, words_[0].lag > ~tile_phase);
  }

  const Arguments& arguments_;
  TilePoints tile_;
  unsigned row_;
  std::uint32_t first_word_;
  Word words_[size]{};
  ChainSum carried_;
};

}  // namespace lehmer::kernels::ntt
