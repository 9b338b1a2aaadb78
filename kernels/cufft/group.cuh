// One thread's run of neighbouring words in the cufft engine's kernels.
#pragma once

#include "cufft/carry.hpp"
#include "device/rounding.cuh"

namespace lehmer::kernels {

template <std::uint32_t Size>
class Group {
 public:
  LEHMER_DEVICE Group(const WordGrid& grid, const CarryTables& tables, std::uint32_t index)
      : grid_(grid),
        check_weights_(tables.check_weights),
        first_word_(index * Size),
        word_weights_(tables.word_weights + index % carry_threads),
        block_weight_(tables.block_weights[index / carry_threads]),
        block_phase_(tables.block_phases[index / carry_threads]) {
    phases_[0] = grid.add_phases(block_phase_, tables.thread_phases[index % carry_threads]);
    LEHMER_UNROLL
    for (std::uint32_t i = 1; i < Size; ++i) phases_[i] = grid.next_phase(phases_[i - 1]);
    first_log_ = check_weights_.log_at(phases_[0]);
  }

  LEHMER_DEVICE void load(const std::int32_t* words) {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words_[i] = words[first_word_ + i];
  }

  // Takes the words from a convolution as if no carry came in, and returns the carry out.
  LEHMER_DEVICE std::int64_t normalize(const Complex* convolution, const Subtrahend& subtrahend,
                                       Rounder& rounder, WeightedSum& rounded_sum) {
    std::int64_t sum = 0;
    std::uint32_t log = first_log_;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) {
      const Complex pair = load_constant(convolution + first_word_ / 2 + i / 2);
      std::int64_t word = 0;
      rounder.add_rounded(word, i % 2 == 0 ? pair.re : pair.im, weight(i).inverse);
      if (i != 0 && i % WeightedSum::long_words == 0) rounded_sum.reduce();
      rounded_sum.add_long(word, check_weights_.take(log, is_wide(i)));
      sum += word;
      if (first_word_ + i == subtrahend.word) sum -= subtrahend.amount;
      words_[i] = split_word(sum, grid_.width(phases_[i]));
    }
    return sum;
  }

  // Adds the carry out of the group before. False if the last word cannot hold what is left of it.
  LEHMER_DEVICE bool absorb(std::int64_t sum) {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i + 1 < Size; ++i) {
      sum += words_[i];
      words_[i] = split_word(sum, grid_.width(phases_[i]));
    }
    sum += words_[Size - 1];
    words_[Size - 1] = static_cast<std::int32_t>(sum);
    return words_[Size - 1] == sum;
  }

  LEHMER_DEVICE void store(std::int32_t* words) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words[first_word_ + i] = words_[i];
  }

  LEHMER_DEVICE void store(Complex* weighted) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; i += 2) {
      weighted[(first_word_ + i) / 2] = {words_[i] * weight(i).forward,
                                         words_[i + 1] * weight(i + 1).forward};
    }
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t checksum() const {
    std::uint32_t sum = 0;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) sum += checksum_term(first_word_ + i, words_[i]);
    return sum;
  }

  [[nodiscard]] LEHMER_DEVICE std::int64_t operand_sum() const {
    WeightedSum sum;
    std::uint32_t log = first_log_;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) {
      sum.add(words_[i], check_weights_.take(log, is_wide(i)));
    }
    return sum.folded();
  }

 private:
  [[nodiscard]] LEHMER_DEVICE bool is_wide(std::uint32_t i) const {
    return phases_[i] < grid_.wide_words;
  }

  [[nodiscard]] LEHMER_DEVICE Weight weight(std::uint32_t i) const {
    const Weight local = load_constant(word_weights_ + i * carry_threads);
    const bool has_wrapped = phases_[i] < block_phase_;
    return {block_weight_.forward * (has_wrapped ? 0.5 : 1.0) * local.forward,
            block_weight_.inverse * (has_wrapped ? 2.0 : 1.0) * local.inverse};
  }

  WordGrid grid_;
  CheckWeights check_weights_;
  std::uint32_t first_log_ = 0;
  std::uint32_t first_word_;
  const Weight* word_weights_;
  Weight block_weight_;
  std::uint32_t block_phase_;
  std::uint32_t phases_[Size]{};
  std::int32_t words_[Size]{};
};

}  // namespace lehmer::kernels
