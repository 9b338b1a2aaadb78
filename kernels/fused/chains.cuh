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
  }

  // Takes the words from a convolution as if no carries came in, and gives the carries out.
  LEHMER_DEVICE void normalize(const Points& x, Rounder& rounder, Carries& carries) {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      std::int64_t sum = 0;
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        const Complex point = x[i / 2][row];
        const double inverse =
            weight_after<1>(base_.inverse, base_.lag, tables_.inverse_steps[row][i], lag);
        rounder.add_rounded(sum, i % 2 == 0 ? point.re : point.im, inverse);
        chains_[row].word[i] = split_word(sum, next_width(lag));
      }
      carries[row] = rounder.narrow(sum);
    }
    base_.lag = opaque(base_.lag);  // the lags are cheaper to work out again than to keep
  }

  // The second word keeps what is left of the carry, which is far below its own range.
  LEHMER_DEVICE void absorb(const Carries& carries) {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      std::int32_t sum = carries[row] + chains_[row].word[0];
      chains_[row].word[0] = split_word(sum, next_width(lag));
      chains_[row].word[1] += sum;
    }
  }

  // One word in all may end up twice its usual size, which does no harm.
  LEHMER_DEVICE void subtract(const Subtrahend& subtrahend, std::uint32_t word_in_first_rows) {
    if (word_in_first_rows - first_word_ >= chain_words) return;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        if (first_word_of(row) + i == subtrahend.word) chains_[row].word[i] -= subtrahend.amount;
      }
    }
  }

  LEHMER_DEVICE void load() {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) chains_[row] = in_memory(row);
  }

  LEHMER_DEVICE void store() const {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) in_memory(row) = chains_[row];
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t checksum() const {
    std::uint32_t sum = 0;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        sum += checksum_term(first_word_of(row) + i, chains_[row].word[i]);
      }
    }
    return sum;
  }

  LEHMER_DEVICE void weigh(Points& x) const {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::uint32_t lag = base_.lag + tables_.row_lags[row];
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i, lag += tables_.word_lag) {
        Complex& point = x[i / 2][row];
        (i % 2 == 0 ? point.re : point.im) =
            chains_[row].word[i] *
            weight_after<-1>(base_.forward, base_.lag, tables_.forward_steps[row][i], lag);
      }
    }
  }

 private:
  struct alignas(16) Chain {
    std::int32_t word[chain_words];
  };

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
};

}  // namespace lehmer::kernels::fused
