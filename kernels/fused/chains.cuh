// A thread's words in the column pass: in each of its rows, a chain of four neighbouring words.
#pragma once

#include "device/intrinsics.cuh"
#include "device/rounding.cuh"
#include "fused/arguments.hpp"

namespace lehmer::kernels::fused {

// The weight, or the inverse weight, of a word some way after that of `base`. A weight is halved
// where the phase has wrapped around, which is where the lag has grown.
template <int Twos>
LEHMER_DEVICE double weight_after(double base, std::uint32_t base_lag, double step,
                                  std::uint32_t lag) {
  return scaled_if_above<Twos>(fma(base, step, base), lag, base_lag);
}

template <Shape S>
class Chains {
 public:
  using Points = Complex[2][S.inner];
  using Carries = std::int32_t[S.inner];
  static_assert(S.inner <= max_inner_radix);

  // `step` is the tile's entry in WeightTables::tile_steps.
  LEHMER_DEVICE Chains(const ColumnArguments& arguments, unsigned position, unsigned tile_index,
                       const WordScale& step)
      : arguments_(arguments),
        tables_(arguments.weights),
        first_word_(S.first_point(position) * arguments.row_words + tile_index * chain_words) {
    const WordScale row = tables_.positions[position];
    base_.lag = row.lag + step.lag;
    base_.forward = weight_after<-1>(row.forward, row.lag, step.forward, base_.lag);
    base_.inverse = weight_after<1>(row.inverse, row.lag, step.inverse, base_.lag);
    base_.check = row.check.halved_if(base_.lag > row.lag);
    expose(Site::weight, base_);
  }

  // Takes the words from a convolution as if no carries came in, and gives the carries out.
  template <bool Audited>
  LEHMER_DEVICE void normalize(const Points& x, Rounder<Audited>& rounder, Carries& carries) {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      std::int64_t sum = 0;
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        const Complex point = x[i / 2][row];
        double inverse =
            weight_after<1>(base_.inverse, base_.lag, tables_.inverse_steps[row][i], lag);
        expose(Site::weight, inverse);
        if (i != 0) add_to(carried_, static_cast<std::int32_t>(sum), row, i, lag);
        rounder.add_rounded(sum, i % 2 == 0 ? point.re : point.im, inverse);
        expose(Site::coefficient, sum);
        chains_[row].word[i] = split_word(sum, next_width(lag));
        expose(Site::word, chains_[row].word[i]);
        expose(Site::carry, sum);
      }
      carried_.fold();
      carries[row] = static_cast<std::int32_t>(sum);
    }
    base_.lag = opaque(base_.lag);  // the lags are cheaper to work out again than to keep
  }

  // The second word keeps what is left of the carry, which is far below its own range unless the
  // words are narrow.
  LEHMER_DEVICE void absorb(const Carries& carries) {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      std::int32_t sum = with_carry(carries[row], row, lag);
      chains_[row].word[0] = split_word(sum, next_width(lag));
      add_to(carried_, sum, row, 1, lag);  // too small to take any room
      chains_[row].word[1] += sum;
    }
    expose(Site::sum, carried_);
  }

  // After `absorb`, takes that rest on to the last word. These carries are too small to take room.
  LEHMER_DEVICE void spread() {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row] + tables_.word_lag;
      LEHMER_UNROLL
      for (int i = 1; i + 1 < chain_words; ++i) {
        std::int32_t sum = chains_[row].word[i];
        chains_[row].word[i] = split_word(sum, next_width(lag));
        add_to(carried_, sum, row, i + 1, lag);
        chains_[row].word[i + 1] += sum;
      }
    }
  }

  // Three times a carry would not fit 32 bits, so the words are tripled instead, with carries of
  // their own. Those out of the last words are from -1 to 1: each, plus 2, has two bits of the
  // result.
  LEHMER_DEVICE std::uint32_t triple_last_words() {
    std::uint32_t thirds = 0;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row] + (chain_words - 1) * tables_.word_lag;
      std::int32_t& word = chains_[row].word[chain_words - 1];
      std::int32_t sum = 3 * word;
      word = split_word(sum, next_width(lag));
      thirds += static_cast<std::uint32_t>(sum + 2) << 2 * row;
    }
    return thirds;
  }

  // Instead of `absorb`, with the same from the tile before. The new carries are too small to
  // take room.
  LEHMER_DEVICE void absorb_and_triple(const Carries& carries, std::uint32_t thirds) {
    Sum new_carries;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      const std::int32_t third = static_cast<std::int32_t>(thirds >> 2 * row & 3) - 2;
      add_to(new_carries, third, row, 0, lag);
      std::int64_t first = 3 * std::int64_t{with_carry(carries[row], row, lag)} + third;
      chains_[row].word[0] = split_word(first, next_width(lag));
      auto sum = static_cast<std::int32_t>(first);
      LEHMER_UNROLL
      for (int i = 1; i + 1 < chain_words; ++i) {
        add_to(new_carries, sum, row, i, lag);
        sum += 3 * chains_[row].word[i];
        chains_[row].word[i] = split_word(sum, next_width(lag));
      }
      add_to(new_carries, sum, row, chain_words - 1, lag);
      chains_[row].word[chain_words - 1] += sum;
    }
    carried_.triple_and_add(new_carries);
  }

  // One word in all may end up twice its usual size, which does no harm.
  LEHMER_DEVICE void subtract(const Subtrahend& subtrahend, std::uint32_t word_in_first_rows) {
    if (word_in_first_rows - first_word_ >= chain_words) return;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        if (first_word_of(row) + i == subtrahend.word) chains_[row].word[i] -= 1 << subtrahend.bit;
      }
    }
  }

  LEHMER_DEVICE void load() {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) chains_[row] = in_memory(row);
  }

  LEHMER_DEVICE void store() const {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      Chain chain = chains_[row];
      expose(Site::word, chain);
      in_memory(row) = chain;
    }
  }

  // For the exact check, relative to the tile's first word.
  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_carries() const {
    return carried_.total() * base_.check;
  }

  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_words() {
    base_.lag = opaque(base_.lag);  // as in `normalize`
    Sum sum;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i, lag += tables_.word_lag) {
        add_to(sum, chains_[row].word[i], row, i, lag);
      }
      sum.fold();  // words are far below 2^31, so there is room for four
    }
    return sum.total() * base_.check;
  }

  LEHMER_DEVICE void weigh(Points& x) const {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i, lag += tables_.word_lag) {
        std::int32_t word = chains_[row].word[i];
        double weight =
            weight_after<-1>(base_.forward, base_.lag, tables_.forward_steps[row][i], lag);
        expose(Site::word, word);
        expose(Site::weight, weight);
        Complex& point = x[i / 2][row];
        (i % 2 == 0 ? point.re : point.im) = word * weight;
      }
    }
  }

 private:
  using Sum = WeightedSum<std::int32_t>;

  struct alignas(16) Chain {
    std::int32_t word[chain_words];
  };

  // `lag` is that of word i in the row.
  LEHMER_DEVICE void add_to(Sum& sum, std::int32_t value, int row, int i, std::uint32_t lag) const {
    sum.add(value, tables_.check_steps[row][i], lag > base_.lag);
  }

  // A row's first word plus the carry into it, which goes into the sum. For rows in rising order.
  LEHMER_DEVICE std::int32_t with_carry(std::int32_t carry, int row, std::uint32_t lag) {
    expose(Site::carry, carry);
    add_to(carried_, carry, row, 0, lag);
    if (row % Sum::room == Sum::room - 1) carried_.fold();
    expose(Site::carry, carry);
    return carry + chains_[row].word[0];
  }

  // Moves on to the next word, and returns the width of this one: wide if the lag overflows.
  LEHMER_DEVICE std::uint32_t next_width(std::uint32_t& lag) const {
    return add_with_carry_to(lag, tables_.word_lag, arguments_.state.grid.narrow_width);
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t first_word_of(int row) const {
    return first_word_ + row * S.positions() * arguments_.row_words;
  }

  [[nodiscard]] LEHMER_DEVICE Chain& in_memory(int row) const {
    return *reinterpret_cast<Chain*>(arguments_.words + first_word_of(row));
  }

  const ColumnArguments& arguments_;
  const WeightTables& tables_;
  std::uint32_t first_word_;
  WordScale base_{};
  Chain chains_[S.inner]{};
  Sum carried_;
};

}  // namespace lehmer::kernels::fused
