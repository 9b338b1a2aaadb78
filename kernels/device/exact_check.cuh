// The exact check of every product of every GPU engine, carries included.
//
// Let S be the sum of the words with the weights of weighted_sum.cuh, and K the same sum of all
// that was carried into each word. With r = t^p, m times a product, less 2^b, satisfies
//
//   S(result) = m S(x) S(y) - t^(b N mod p) - (r - 1) K   modulo q.
//
// The weighted convolution keeps S(x) S(y), as its frequency 0 does, and each carry changes the sum
// because w_j 2^(width of j) = r w_(j+1). So K alone tells what S must be after each product. Once
// the two differ they stay apart, unless a squaring finds them opposite, at odds of 1 in q. S
// itself is therefore summed only in some iterations, which are called audited.
#pragma once

#include <cstdint>

#include "device/exposure.cuh"
#include "device/iteration_state.cuh"
#include "device/warp.cuh"
#include "device/weighted_sum.cuh"

namespace lehmer::kernels {

// What a thread has summed, with weights that are relative to one word of its block.
struct Tally {
  CheckNumber carries{};
  CheckNumber words{};
};

class ExactCheck {
 public:
  LEHMER_DEVICE explicit ExactCheck(const IterationState& state)
      : state_(state), ledger_(state.audit->ledger) {}

  // One block calls this for each product, in the kernel before the one that carries. It also moves
  // the 2. That block has no other work, so that no data waits for it.
  LEHMER_DEVICE void start_product() const {
    if (threadIdx.x >= warp_threads) return;
    CheckNumber operand = settle();
    if (threadIdx.x != 0) return;
    if (ledger_.squares != 0) operand = operand * operand;
    const std::uint32_t multiplier = next_multiplier();
    state_.audit->multiplier = multiplier;
    if (multiplier != 1) operand = operand + operand + operand;
    ledger_.expected = operand - next_subtrahend();
    ++ledger_.counts.products;
    state_.audit->two.advance(state_.grid);
  }

  // Every warp that carries calls this once, with the weight of the word that its tallies start at.
  template <bool Audited>
  LEHMER_DEVICE void record(Tally tally, CheckNumber origin) const {
    Ledger::Slot& slot = ledger_.slots[(blockIdx.x + threadIdx.x / warp_threads) % warp_threads];
    expose(Site::sum, tally.carries);
    add_up(slot.carries, tally.carries * origin);
    if constexpr (Audited) {
      expose(Site::sum, tally.words);
      add_up(slot.words, tally.words * origin);
    }
  }

  // A block's first warp takes in what has been recorded. Its first thread gets what S must now be.
  [[nodiscard]] LEHMER_DEVICE CheckNumber settle() const {
    static_assert(Ledger::slot_count == warp_threads);
    Ledger::Slot& slot = ledger_.slots[threadIdx.x];
    const bool is_audited = warp_max(slot.words != 0 ? 1 : 0) != 0;
    auto carries = CheckNumber::of_form(warp_total(CheckNumber::of_form(slot.carries)));
    auto words = CheckNumber::of_form(warp_total(CheckNumber::of_form(slot.words)));
    slot.carries = slot.words = 0;
    if (threadIdx.x != 0) return {};
    expose(Site::ledger, carries);
    expose(Site::ledger, words);
    CheckNumber expected = ledger_.expected - state_.constants.carry_gain * carries;
    if (is_audited && words == expected) ++ledger_.counts.audits_passed;
    expose(Site::ledger, expected);
    return expected;
  }

 private:
  [[nodiscard]] LEHMER_DEVICE std::uint32_t next_multiplier() const {
    if (ledger_.next_bit == 0) return 1;
    const std::uint32_t index = (ledger_.next_bit++ - 1) % IterationState::most_bits;
    const std::uint32_t multiplier = state_.bits[index] != 0 ? 3 : 1;
    ledger_.counts.note_multiplier(multiplier);
    return multiplier;
  }

  // Doubles the shift s, and returns the weight of 2^(s + 1).
  [[nodiscard]] LEHMER_DEVICE CheckNumber next_subtrahend() const {
    const std::uint32_t p = state_.grid.exponent;
    const CheckNumber over_r = state_.constants.over_r;
    CheckedShift& shift = ledger_.shift;
    expose(Site::ledger, shift);
    shift.weight = shift.weight * shift.weight;
    if (2 * shift.scaled >= p) shift.weight = shift.weight * over_r;
    shift.scaled = wrapped(2 * shift.scaled, p);
    const CheckNumber twice = shift.weight + shift.weight;
    return shift.scaled + state_.grid.length >= p ? twice * over_r : twice;
  }

  // The sum of the lanes' forms, plus q.
  static LEHMER_DEVICE Ledger::Total warp_total(CheckNumber x) {
    return (Ledger::Total{warp_sum(x.form >> 16)} << 16) +
           (warp_sum(x.form & 0xFFFF) + CheckNumber::modulus);
  }

  static LEHMER_DEVICE void add_up(Ledger::Total& total, CheckNumber x) {
    const Ledger::Total of_warp = warp_total(x);
    if (threadIdx.x % warp_threads == 0) atomicAdd(&total, of_warp);
  }

  const IterationState& state_;
  Ledger& ledger_;
};

}  // namespace lehmer::kernels
