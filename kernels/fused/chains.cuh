// A thread's words in the column pass: in each of its rows, a chain of four neighbouring words.
// The first two are a point of the tile's first line, and the others of its second.
#pragma once

#include "device/intrinsics.cuh"
#include "device/rounding.cuh"
#include "fused/arguments.hpp"

namespace lehmer::kernels::fused {

// The weight of a word some way after that of `base`. Weights are from 1 to 2, so the product
// itself shows whether the phase has wrapped around.
LEHMER_DEVICE double weight_after(double base, double step) {
  return significand(fma(base, step, base));
}

LEHMER_DEVICE double inverse_weight_after(double base, double step, std::int32_t wraps) {
  return scaled(fma(base, step, base), wraps);
}

// What a thread's chains hand on to the next tile. Three times a carry would not fit 32 bits, so
// where a product is tripled, its words are, with carries of their own from -2 to 1: the thirds.
template <Shape S>
struct Handover {
  std::int32_t carries[S.inner];
  std::uint32_t thirds;  // two bits for each, in two's complement
};

template <Shape S>
class Chains {
 public:
  using Line = Complex[S.inner];
  static_assert(S.inner <= max_inner_radix);

  // `step` is the tile's entry in WeightTables::tile_steps.
  LEHMER_DEVICE Chains(const ColumnArguments& arguments, unsigned position, unsigned tile_index,
                       const WordScale& step)
      : arguments_(arguments),
        first_word_(S.first_point(position) * arguments.row_words + tile_index * chain_words) {
    const WordScale row = arguments.weights.positions[position];
    base_.phase = arguments.state.grid.add_phases(row.phase, step.phase);
    const bool has_wrapped = base_.phase < row.phase;
    base_.forward = weight_after(row.forward, step.forward);
    base_.inverse = inverse_weight_after(row.inverse, step.inverse, has_wrapped ? 1 : 0);
    base_.check = row.check.halved_if(has_wrapped);
    expose(Site::weight, base_);
  }

  // Takes the words from a convolution as if no carries came in. A chain's first word is not
  // tripled until `absorb`.
  template <bool Triples, bool Audited>
  LEHMER_DEVICE Handover<S> normalize(const Line (&x)[2], Rounder<Audited>& rounder) {
    Handover<S> handover{};
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::int32_t& carry = handover.carries[row];
      std::int32_t third = 0;
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) {
        const Complex point = x[i / 2][row];
        take_word(i % 2 == 0 ? point.re : point.im, carry, rounder, row, i);
        if (Triples && i != 0) triple_word(third, row, i);
      }
      carries_.fold();
      handover.thirds |= static_cast<std::uint32_t>(third & 3) << 2 * row;
    }
    return handover;
  }

  // Takes in what `normalize` gave in the tile before. The second word keeps what is left of the
  // carry, which is below its own range unless the words are narrow.
  template <bool Triples>
  LEHMER_DEVICE void absorb(const Handover<S>& handover) {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      std::int32_t carry = handover.carries[row];
      expose(Site::carry, carry);
      add_to(carries_, carry, row, 0);
      if (row % Sum::room == Sum::room - 1) carries_.fold();
      expose(Site::carry, carry);
      std::conditional_t<Triples, std::int64_t, std::int32_t> sum = carry + chains_[row].word[0];
      if constexpr (Triples) {
        const auto third = static_cast<std::int32_t>(handover.thirds << (30 - 2 * row)) >> 30;
        add_to(small_carries_, third, row, 0);
        sum = 3 * sum + third;
      }
      chains_[row].word[0] = split_word(sum, width(row, 0));
      add_to_word(static_cast<std::int32_t>(sum), row, 1);
    }
    expose(Site::sum, carries_);
  }

  // After `absorb`, takes that rest on to the last word.
  LEHMER_DEVICE void spread() {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      LEHMER_UNROLL
      for (int i = 1; i + 1 < chain_words; ++i) {
        std::int32_t sum = chains_[row].word[i];
        chains_[row].word[i] = split_word(sum, width(row, i));
        add_to_word(sum, row, i + 1);
      }
    }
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
  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_carries(bool triples) const {
    Sum sum = small_carries_;
    sum.add_multiple(triples ? 3 : 1, carries_);
    return sum.total() * base_.check;
  }

  [[nodiscard]] LEHMER_DEVICE CheckNumber sum_of_words() {
    base_.phase = opaque(base_.phase);  // the wraps are cheaper to work out again than to keep
    Sum sum;
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      LEHMER_UNROLL
      for (int i = 0; i < chain_words; ++i) add_to(sum, chains_[row].word[i], row, i);
      sum.fold();  // words are far below 2^31, so there is room for four
    }
    return sum.total() * base_.check;
  }

  LEHMER_DEVICE void weigh(int line, Line& x) const {
    LEHMER_UNROLL
    for (int row = 0; row < S.inner; ++row) {
      x[row] = {weighted(row, 2 * line), weighted(row, 2 * line + 1)};
    }
  }

 private:
  using Sum = WeightedSum<std::int32_t>;

  struct alignas(16) Chain {
    std::int32_t word[chain_words];
  };

  [[nodiscard]] LEHMER_DEVICE const WordStep& step(int row, int i) const {
    return arguments_.weights.steps[row][i];
  }

  // 1 if the phase wraps around on the way to word i of the row, and otherwise 0.
  [[nodiscard]] LEHMER_DEVICE std::int32_t wraps(int row, int i) const {
    return is_sum_positive(static_cast<std::int32_t>(base_.phase), step(row, i).excess);
  }

  // A wrap moves the start of its word one bit down.
  [[nodiscard]] LEHMER_DEVICE std::uint32_t width(int row, int i) const {
    return step(row, i + 1).width_before + wraps(row, i) - wraps(row, i + 1);
  }

  LEHMER_DEVICE void add_to(Sum& sum, std::int32_t value, int row, int i) const {
    sum.add(value, step(row, i).check + wraps(row, i) * step(row, i).check_of_wrap);
  }

  // `carry` comes in and goes out.
  template <bool Audited>
  LEHMER_DEVICE void take_word(double value, std::int32_t& carry, Rounder<Audited>& rounder,
                               int row, int i) {
    double inverse = inverse_weight_after(base_.inverse, step(row, i).inverse, wraps(row, i));
    expose(Site::weight, inverse);
    if (i != 0) add_to(carries_, carry, row, i);
    std::int64_t sum = rounder.rounded_plus(carry, value, inverse);
    expose(Site::coefficient, sum);
    chains_[row].word[i] = split_word(sum, width(row, i));
    carry = static_cast<std::int32_t>(sum);
    expose(Site::word, chains_[row].word[i]);
    expose(Site::carry, carry);
  }

  // So does `third`.
  LEHMER_DEVICE void triple_word(std::int32_t& third, int row, int i) {
    if (i > 1) add_to(small_carries_, third, row, i);
    third += 3 * chains_[row].word[i];
    chains_[row].word[i] = split_word(third, width(row, i));
  }

  LEHMER_DEVICE void add_to_word(std::int32_t small_carry, int row, int i) {
    add_to(small_carries_, small_carry, row, i);
    chains_[row].word[i] += small_carry;
  }

  [[nodiscard]] LEHMER_DEVICE double weighted(int row, int i) const {
    std::int32_t word = chains_[row].word[i];
    double weight = weight_after(base_.forward, step(row, i).forward);
    expose(Site::word, word);
    expose(Site::weight, weight);
    return word * weight;
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t first_word_of(int row) const {
    return first_word_ + row * S.positions() * arguments_.row_words;
  }

  [[nodiscard]] LEHMER_DEVICE Chain& in_memory(int row) const {
    return *reinterpret_cast<Chain*>(arguments_.words + first_word_of(row));
  }

  const ColumnArguments& arguments_;
  std::uint32_t first_word_;
  WordScale base_{};
  Chain chains_[S.inner]{};
  Sum carries_;        // those of the product itself, before any tripling
  Sum small_carries_;  // all later ones, which are too small to need a fold
};

}  // namespace lehmer::kernels::fused
