// Hands each row's carry, of 32 bits, from one tile of columns to the next.
#pragma once

#include "device/intrinsics.cuh"
#include "device/tile_ring.cuh"
#include "fused/arguments.hpp"

namespace lehmer::kernels::fused {

// A slot is 0 while it is empty, so a carry is its own signal and needs no fence.
template <Shape S>
class CarryRelay : public TileRing {
 public:
  using Carries = std::int32_t[S.inner];

  LEHMER_DEVICE CarryRelay(const Relay& relay, Audit& audit, std::uint32_t& shared_ticket)
      : TileRing(relay.tickets, audit, shared_ticket), relay_(relay) {}

  LEHMER_DEVICE void post(const Carries& carries, unsigned position) {
    if (closes_ring()) return;
    if (has_last_tile()) return post_to_next_rows(carries, position);
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) {
      Quad quad{};
      LEHMER_UNROLL
      for (unsigned i = 0; i < 4; ++i) quad.word[i] = carries[row + i] ^ bias;
      store_volatile(slots(ticket(), position, row), quad);
    }
  }

  // Returns the thirds, if it is to wait for them as well.
  LEHMER_DEVICE std::uint32_t collect(Carries& carries, unsigned position, bool with_thirds) {
    std::uint32_t thirds = 0;
    for (std::uint32_t least = 0, polls = 1; least == 0 && is_patient(polls); ++polls) {
      least = thirds = with_thirds ? +thirds_slot(ticket() - 1, position) : +bias;
      LEHMER_UNROLL
      for (unsigned row = 0; row < S.inner; row += 4) {
        const Quad quad = load_volatile(slots(ticket() - 1, position, row));
        LEHMER_UNROLL
        for (unsigned i = 0; i < 4; ++i) {
          least = min(least, quad.word[i]);
          carries[row + i] = static_cast<std::int32_t>(quad.word[i] ^ bias);
        }
      }
    }
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) {
      store_volatile(slots(ticket() - 1, position, row), {});
    }
    if (with_thirds) thirds_slot(ticket() - 1, position) = 0;
    return thirds;
  }

  // The same for the result of Chains::triple_last_words, which is never 0.
  LEHMER_DEVICE void post_thirds(std::uint32_t thirds, unsigned position) const {
    if (closes_ring()) return;
    if (has_last_tile()) {
      const unsigned next = S.first_point(position) + 1;
      position = S.position_of(next % S.positions());
      if (next == S.positions()) thirds = thirds << 2 | thirds >> 2 * (S.inner - 1);
    }
    thirds_slot(ticket(), position) = thirds;
  }

  [[nodiscard]] LEHMER_DEVICE std::uint32_t collect_thirds(unsigned position) const {
    volatile std::uint32_t& slot = thirds_slot(ticket() - 1, position);
    std::uint32_t thirds = 0;
    for (std::uint32_t polls = 1; thirds == 0 && is_patient(polls); ++polls) thirds = slot;
    slot = 0;
    return thirds;
  }

 private:
  // A carry of -2^31 never arrives, and like any that does not fit it costs a rollback.
  static constexpr std::uint32_t bias = 1U << 31;

  [[nodiscard]] LEHMER_DEVICE Quad* slots(unsigned ticket, unsigned position, unsigned row) const {
    return relay_.carries + (ticket * (S.length() / 4) + position) + row / 4 * S.positions();
  }

  [[nodiscard]] LEHMER_DEVICE volatile std::uint32_t& thirds_slot(unsigned ticket,
                                                                  unsigned position) const {
    return relay_.thirds[ticket * S.positions() + position];
  }

  LEHMER_DEVICE void post_to_next_rows(const Carries& carries, unsigned position) const {
    const unsigned next = S.first_point(position) + 1;
    const unsigned next_position = S.position_of(next % S.positions());
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; ++row) {
      const unsigned next_row = next == S.positions() ? (row + 1) % S.inner : row;
      volatile std::uint32_t& slot = slots(ticket(), next_position, next_row)->word[next_row % 4];
      slot = carries[row] ^ bias;
    }
  }

  const Relay& relay_;
};

}  // namespace lehmer::kernels::fused
