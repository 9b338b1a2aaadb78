// One thread's run of neighbouring words in the cufft engine's kernels.
#pragma once

#include "cufft/carry.hpp"
#include "device/exact_check.cuh"
#include "device/rounding.cuh"

namespace lehmer::kernels {

template <std::uint32_t Size>
class Group {
 public:
  LEHMER_DEVICE Group(const WordGrid& grid, const CarryTables& tables, std::uint32_t index)
      : grid_(grid),
        tables_(tables),
        first_word_(index * Size),
        word_weights_(tables.word_weights + index % carry_threads),
        block_weight_(tables.block_weights[index / carry_threads]),
        block_phase_(tables.block_starts[index / carry_threads].phase) {
    const PhaseAndWeight step = tables.thread_steps[index % carry_threads];
    set_phases(grid.add_phases(block_phase_, step.phase));
    check_weight_ = step.weight.halved_if(phases_[0] < block_phase_);
    expose(Site::weight, check_weight_);
  }

  LEHMER_DEVICE void load(const std::int32_t* words) {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words_[i] = words[first_word_ + i];
  }

  // Takes the words from a convolution as if no carry came in, and returns the carry out.
  LEHMER_DEVICE std::int64_t normalize(const Complex* convolution, const Subtrahend& subtrahend,
                                       std::uint32_t multiplier, Rounder<true>& rounder) {
    std::int64_t sum = 0;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) {
      const Complex pair = load_constant(convolution + first_word_ / 2 + i / 2);
      if (i != 0) note_carry(sum, i);
      std::int64_t coefficient = 0;
      rounder.add_rounded(coefficient, i % 2 == 0 ? pair.re : pair.im, weight(i).inverse);
      sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                      static_cast<std::uint64_t>(coefficient) * multiplier);
      expose(Site::coefficient, sum);
      if (first_word_ + i == subtrahend.word) sum -= 1 << subtrahend.bit;
      words_[i] = split_word(sum, grid_.width(phases_[i]));
      expose(Site::word, words_[i]);
      expose(Site::carry, sum);
    }
    return sum;
  }

  // Adds the carry out of the group before. The last word keeps what is left of it.
  LEHMER_DEVICE void absorb(std::int64_t sum) {
    // A long group would spill if it kept all that follows from its phases.
    if constexpr (Size == long_group_words) set_phases(opaque(phases_[0]));
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) {
      note_carry(sum, i);
      expose(Site::carry, sum);
      sum += words_[i];
      words_[i] =
          i + 1 < Size ? split_word(sum, grid_.width(phases_[i])) : static_cast<std::int32_t>(sum);
    }
    expose(Site::sum, carried_);
  }

  LEHMER_DEVICE void store(std::int32_t* words) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words[first_word_ + i] = word(i);
  }

  LEHMER_DEVICE void store(Complex* weighted) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; i += 2) {
      weighted[(first_word_ + i) / 2] = {word(i) * weight(i).forward,
                                         word(i + 1) * weight(i + 1).forward};
    }
  }

  // For the exact check, relative to the block's first word.
  [[nodiscard]] LEHMER_DEVICE Tally tally() const {
    WeightedSum<std::int32_t> sum;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) add_to(sum, words_[i], tables_.word_steps[i], i);
    return {carried_.total() * check_weight_, sum.total() * check_weight_};
  }

 private:
  LEHMER_DEVICE void set_phases(std::uint32_t first) {
    phases_[0] = first;
    LEHMER_UNROLL
    for (std::uint32_t i = 1; i < Size; ++i) phases_[i] = grid_.next_phase(phases_[i - 1]);
  }

  // For words in rising order.
  template <class Integer>
  LEHMER_DEVICE void add_to(WeightedSum<Integer>& sum, Integer value,
                            const StepWeight<Integer>& step, std::uint32_t i) const {
    if (i % sum.room == 0) sum.fold();
    sum.add(value, step, phases_[i] < phases_[0]);
  }

  LEHMER_DEVICE void note_carry(std::int64_t carry, std::uint32_t i) {
    add_to(carried_, carry, tables_.carry_steps[i], i);
  }

  [[nodiscard]] LEHMER_DEVICE std::int32_t word(std::uint32_t i) const {
    std::int32_t value = words_[i];
    expose(Site::word, value);
    return value;
  }

  [[nodiscard]] LEHMER_DEVICE Weight weight(std::uint32_t i) const {
    Weight local = load_constant(word_weights_ + i * carry_threads);
    expose(Site::weight, local);
    const bool has_wrapped = phases_[i] < block_phase_;
    return {block_weight_.forward * (has_wrapped ? 0.5 : 1.0) * local.forward,
            block_weight_.inverse * (has_wrapped ? 2.0 : 1.0) * local.inverse};
  }

  WordGrid grid_;
  const CarryTables& tables_;
  std::uint32_t first_word_;
  const Weight* word_weights_;
  Weight block_weight_;
  std::uint32_t block_phase_;
  std::uint32_t phases_[Size]{};
  std::int32_t words_[Size]{};
  CheckNumber check_weight_{};  // of the first word
  WeightedSum<std::int64_t> carried_;
};

}  // namespace lehmer::kernels
