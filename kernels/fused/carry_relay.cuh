// Hands each row's carry from one tile of columns to the next, while both are in flight.
//
// Blocks draw tickets as they start, and a block waits only for an earlier ticket. That block is
// running, and waits only for earlier tickets itself, so no order of starting can deadlock. The
// rows close into a ring, as 2^p = 1: the first ticket only posts the first tile's carries, and one
// extra ticket does that tile again at the end.
//
// A carry is a plain integer, so round-off would not show a flipped bit in it. Instead all that is
// posted and all that is collected must add up to the same.
#pragma once

#include "device/intrinsics.cuh"
#include "device/warp.cuh"
#include "fused/arguments.hpp"

namespace lehmer::kernels::fused {

// A slot is 0 while it is empty, so a carry is its own signal and needs no fence.
template <Shape S>
class CarryRelay {
 public:
  using Carries = std::int32_t[S.inner];

  // The block draws its ticket together. The last column pass is over by now, even where kernels
  // overlap: a row pass lies between, and waits for it before letting this one start.
  LEHMER_DEVICE CarryRelay(const Relay& relay, Audit& audit, std::uint32_t& shared_ticket)
      : relay_(relay), audit_(audit) {
    // A damaged counter must not lead outside the matrix.
    const unsigned last = gridDim.x - 1;
    if (threadIdx.x == 0) shared_ticket = min(atomicInc(relay.next_ticket, last), last);
    __syncthreads();
    ticket_ = shared_ticket;
  }

  [[nodiscard]] LEHMER_DEVICE unsigned tile_index() const { return closes_ring() ? 0 : ticket_; }
  [[nodiscard]] LEHMER_DEVICE bool only_posts() const { return ticket_ == 0; }

  LEHMER_DEVICE void post(const Carries& carries, unsigned position) {
    if (closes_ring()) return;
    balance_ += sum_of(carries);
    if (ticket_ == gridDim.x - 2) return post_to_next_rows(carries, position);
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) {
      Quad quad{};
      LEHMER_UNROLL
      for (unsigned i = 0; i < 4; ++i) quad.word[i] = carries[row + i] ^ bias;
      store_volatile(slots(ticket_, position, row), quad);
    }
  }

  LEHMER_DEVICE void collect(Carries& carries, unsigned position) {
    for (std::uint32_t least = 0, polls = 1; least == 0 && is_patient(polls); ++polls) {
      least = bias;
      LEHMER_UNROLL
      for (unsigned row = 0; row < S.inner; row += 4) {
        const Quad quad = load_volatile(slots(ticket_ - 1, position, row));
        LEHMER_UNROLL
        for (unsigned i = 0; i < 4; ++i) {
          least = min(least, quad.word[i]);
          carries[row + i] = static_cast<std::int32_t>(quad.word[i] ^ bias);
        }
      }
    }
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) {
      store_volatile(slots(ticket_ - 1, position, row), {});
    }
    balance_ -= sum_of(carries);
  }

  // The whole block calls this, once it has collected.
  LEHMER_DEVICE void record_balance() const {
    const unsigned warp = ticket_ * (S.threads / warp_threads) + threadIdx.x / warp_threads;
    record_sum(&audit_.carries[warp % Audit::carry_slots], balance_);
  }

  // The last ticket must not overwrite the first tile before the first ticket has read it.
  LEHMER_DEVICE void pass_on_first_tile() const {
    if (threadIdx.x != 0) return;
    volatile std::uint32_t& was_read = *relay_.first_tile_was_read;
    if (only_posts()) was_read = 1;
    if (!closes_ring()) return;
    for (std::uint32_t polls = 1; was_read == 0 && is_patient(polls);) ++polls;
    was_read = 0;
  }

 private:
  static constexpr std::uint32_t bias = 1U << 31;  // Rounder::narrow never gives -2^31

  static LEHMER_DEVICE std::uint32_t sum_of(const Carries& carries) {
    std::uint32_t sum = 0;
    LEHMER_UNROLL
    for (const std::int32_t carry : carries) sum += static_cast<std::uint32_t>(carry);
    return sum;
  }

  // A flipped bit can empty a slot or skip a ticket, and the wait would never end. So it is given
  // up after some 0.1 s, a hundred tiles' time on a slow card, and later waits of the batch soon
  // after.
  [[nodiscard]] LEHMER_DEVICE bool is_patient(std::uint32_t polls) const {
    if (polls % 256 != 0) return true;
    volatile std::uint32_t& stalled = audit_.stalled;
    if (polls == 1 << 19) stalled = 1;
    return stalled == 0;
  }

  [[nodiscard]] LEHMER_DEVICE bool closes_ring() const { return ticket_ == gridDim.x - 1; }

  [[nodiscard]] LEHMER_DEVICE Quad* slots(unsigned ticket, unsigned position, unsigned row) const {
    return relay_.carries + (ticket * (S.length() / 4) + position) + row / 4 * S.positions();
  }

  LEHMER_DEVICE void post_to_next_rows(const Carries& carries, unsigned position) const {
    const unsigned next = S.first_point(position) + 1;
    const unsigned next_position = S.position_of(next % S.positions());
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; ++row) {
      const unsigned next_row = next == S.positions() ? (row + 1) % S.inner : row;
      volatile std::uint32_t& slot = slots(ticket_, next_position, next_row)->word[next_row % 4];
      slot = carries[row] ^ bias;
    }
  }

  const Relay& relay_;
  Audit& audit_;
  unsigned ticket_ = 0;
  std::uint32_t balance_ = 0;
};

}  // namespace lehmer::kernels::fused
