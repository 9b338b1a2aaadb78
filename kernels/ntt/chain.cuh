// The four neighbouring words that a column tile has in one row: their weights and their carries.
#pragma once

#include "ntt/arguments.hpp"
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

template <unsigned Odd, bool HasLongWords>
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

  // Takes the words from a conjugated convolution as if no carry came in, and returns the carry
  // out. `largest` is a running maximum of Coefficient::size.
  LEHMER_DEVICE std::int64_t normalize(Subtrahend subtrahend, bool triples,
                                       std::uint32_t& largest) {
    Coefficient coefficients[size];
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) {
      Word word = words_[i];
      expose(Site::weight, word.m61_log);
      expose(Site::weight, word.m31_log);
      coefficients[i] = {tile_.part<M61>(word.place).times_two_to(M61::bits - word.m61_log),
                         tile_.part<M31>(word.place).times_two_to(M31::bits - word.m31_log)};
      if (i % 2 == 1) coefficients[i] = -coefficients[i];
      expose(Site::coefficient, coefficients[i]);
      largest = max(largest, coefficients[i].size());
    }
    if (triples) {
      LEHMER_UNROLL
      for (Coefficient& each : coefficients) each.triple_low();
    }
    if (subtrahend.word - first_word_ < size) [[unlikely]] {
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
      split(words_[i], sum);
      sum = with_high(words_[i], sum, coefficients[i].high, triples ? 3 : 1);
      expose(Site::word, words_[i].value);
      expose(Site::carry, sum);
    }
    return static_cast<std::int64_t>(sum);
  }

  // The words that wait for the carry do so in the tile, with the check's sum.
  LEHMER_DEVICE void set_aside() const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) {
      tile_.part<M61>(words_[i].place) = M61::of(words_[i].value);
    }
    tile_.part<M31>(words_[0].place).twice = total_of(carried_).form;
  }

  // Returns the sum of all the chain's carries, relative to the tile's first word.
  LEHMER_DEVICE CheckNumber take_back_with(std::int64_t carry) {
    auto sum = static_cast<std::uint64_t>(carry);
    LEHMER_UNROLL
    for (unsigned i = 0; i < waiting().end; ++i) {
      if (i == Sum::room) carried_.fold();
      expose(Site::carry, sum);
      add_to(carried_, sum, i);
      sum += tile_.part<M61>(words_[i].place).value;
      if (i + 1 == waiting().end) {
        words_[i].value = static_cast<std::int64_t>(sum);
      } else {
        split(words_[i], sum);
      }
    }
    const CheckNumber earlier{tile_.part<M31>(words_[0].place).twice};
    return (earlier + total_of(carried_)) * check_weight();
  }

  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_words(Span span) const {
    Sum sum;
    LEHMER_UNROLL
    for (unsigned i = span.first; i < span.end; ++i) {
      if (i == Sum::room) sum.fold();
      add_to(sum, words_[i].value, i);
    }
    return sum.total() * check_weight();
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
      tile_.part<M61>(word.place) = M61::of(word.value).times_two_to(word.m61_log);
      tile_.part<M31>(word.place) = M31::of(word.value).times_two_to(word.m31_log);
    }
  }

 private:
  using Sum = WeightedSum<std::int64_t>;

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

  // Of the first word, relative to the tile's.
  [[nodiscard]] LEHMER_DEVICE CheckNumber check_weight() const {
    const PhaseAndWeight start = load_constant(arguments_.row_checks + row_);
    CheckNumber weight = start.weight.halved_if(~words_[0].lag < start.phase);
    expose(Site::weight, weight);
    return weight;
  }

  static LEHMER_DEVICE CheckNumber total_of(Sum sum) {
    expose(Site::sum, sum);
    return sum.total();
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t low_half_width(const Word& word) const {
    return arguments_.half_grid.width(2 * ~word.lag);
  }

  [[nodiscard]] LEHMER_DEVICE Halves& in_memory(unsigned i) const {
    return reinterpret_cast<Halves*>(arguments_.halves)[first_word_ + i];
  }

  LEHMER_DEVICE void add_to(Sum& sum, std::uint64_t value, unsigned i) const {
    sum.add(static_cast<std::int64_t>(value), arguments_.check_steps[i],
            words_[i].lag > words_[0].lag);
  }

  const Arguments& arguments_;
  TilePoints tile_;
  unsigned row_;
  std::uint32_t first_word_;
  Word words_[size]{};
  Sum carried_;
};

// A thread's chains in one tile.
template <unsigned Odd>
class TileChains {
 public:
  // A damaged table must not lead outside the tile.
  LEHMER_DEVICE TileChains(const Arguments& arguments, unsigned tile_index)
      : arguments_(arguments),
        tile_index_(tile_index),
        first_(load_constant(arguments.row_marks + threadIdx.x)) {
    advance<Odd>(arguments, first_, load_constant(arguments.tile_steps + tile_index));
    first_.band = min(first_.band, arguments.shape.odd - 1);
  }

  // visit(chain, row)
  template <bool HasLongWords, class Visit>
  LEHMER_DEVICE void for_each(const Visit& visit) const {
    WordMark mark = first_;
    LEHMER_NO_UNROLL
    for (unsigned row = threadIdx.x; row < arguments_.shape.rows(); row += blockDim.x) {
      Chain<Odd, HasLongWords> chain(arguments_, tile_index_, row, mark);
      visit(chain, row);
      advance<Odd>(arguments_, mark, arguments_.round_step);
    }
  }

 private:
  const Arguments& arguments_;
  unsigned tile_index_;
  WordMark first_;
};

}  // namespace lehmer::kernels::ntt
