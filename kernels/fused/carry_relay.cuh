// Hands each row's carry, of 32 bits, from one tile of columns to the next.
#pragma once

#include "device/intrinsics.cuh"
#include "device/tile_ring.cuh"
#include "fused/chains.cuh"

namespace lehmer::kernels::fused {

// A tile posts its carries in a tray, which the next tile empties. A slot is 0 while it is empty,
// so a carry is its own signal and needs no fence.
//
// Only the tiles in flight need trays, and fewer of them leave more of the L2 cache to the matrix.
// So ticket t posts in tray t modulo their number, and a block first waits until the earlier
// tickets are done with its two trays.
template <Shape S>
class CarryRelay : public TileRing {
 public:
  LEHMER_DEVICE CarryRelay(const Relay& relay, Audit& audit, std::uint32_t& shared_ticket)
      : TileRing(relay.tickets, audit, shared_ticket),
        relay_(relay),
        out_(ticket() % relay.trays),
        in_((out_ == 0 ? relay.trays : out_) - 1) {}

  // The block calls this, and then meets at a barrier.
  LEHMER_DEVICE void wait_for_trays() const {
    if (side() > 1 || ticket() + side() < relay_.trays) return;
    volatile std::uint32_t& is_cleared = relay_.cleared[2 * ticket() + side()];
    for (std::uint32_t polls = 1; is_cleared == 0 && is_patient(polls);) ++polls;
    is_cleared = 0;
  }

  // The block calls this after a barrier that follows its last `collect`.
  LEHMER_DEVICE void hand_on_tray() const {
    const unsigned heir = ticket() + relay_.trays - side();
    if (side() > 1 || heir >= gridDim.x) return;
    store_release(relay_.cleared + 2 * heir + side(), 1);
  }

  LEHMER_DEVICE void post(const Handover<S>& handover, unsigned position, bool with_thirds) const {
    if (closes_ring()) return;
    if (has_last_tile()) return post_to_next_rows(handover, position, with_thirds);
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) {
      Quad quad{};
      LEHMER_UNROLL
      for (unsigned i = 0; i < 4; ++i) quad.word[i] = handover.carries[row + i] ^ bias;
      store_volatile(slots(out_, position, row), quad);
    }
    if (with_thirds) thirds_slot(out_, position) = handover.thirds | bias;
  }

  // Waits for what the tile before posts, and empties the slots.
  [[nodiscard]] LEHMER_DEVICE Handover<S> collect(unsigned position, bool with_thirds) const {
    Handover<S> handover{};
    for (std::uint32_t least = 0, polls = 1; least == 0 && is_patient(polls); ++polls) {
      least = handover.thirds = with_thirds ? +thirds_slot(in_, position) : +bias;
      LEHMER_UNROLL
      for (unsigned row = 0; row < S.inner; row += 4) {
        const Quad quad = load_volatile(slots(in_, position, row));
        LEHMER_UNROLL
        for (unsigned i = 0; i < 4; ++i) {
          least = min(least, quad.word[i]);
          handover.carries[row + i] = static_cast<std::int32_t>(quad.word[i] ^ bias);
        }
      }
    }
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; row += 4) store_volatile(slots(in_, position, row), {});
    if (with_thirds) thirds_slot(in_, position) = 0;
    return handover;
  }

 private:
  // A carry of -2^31 never arrives, and like any that does not fit it costs a rollback.
  static constexpr std::uint32_t bias = 1U << 31;

  // The last thread looks after the tray that the block empties, and the one before it the other.
  static LEHMER_DEVICE unsigned side() { return S.threads - 1 - threadIdx.x; }

  [[nodiscard]] LEHMER_DEVICE Quad* slots(unsigned tray, unsigned position, unsigned row) const {
    return relay_.carries + (tray * (S.length() / 4) + position) + row / 4 * S.positions();
  }

  [[nodiscard]] LEHMER_DEVICE volatile std::uint32_t& thirds_slot(unsigned tray,
                                                                  unsigned position) const {
    return relay_.thirds[tray * S.positions() + position];
  }

  LEHMER_DEVICE void post_to_next_rows(const Handover<S>& handover, unsigned position,
                                       bool with_thirds) const {
    const unsigned next = S.first_point(position) + 1;
    const bool wraps = next == S.positions();
    const unsigned next_position = S.position_of(wraps ? 0 : next);
    LEHMER_UNROLL
    for (unsigned row = 0; row < S.inner; ++row) {
      const unsigned next_row = wraps ? (row + 1) % S.inner : row;
      volatile std::uint32_t& slot = slots(out_, next_position, next_row)->word[next_row % 4];
      slot = handover.carries[row] ^ bias;
    }
    if (!with_thirds) return;
    const std::uint32_t thirds = handover.thirds;
    thirds_slot(out_, next_position) =
        (wraps ? thirds << 2 | thirds >> 2 * (S.inner - 1) : thirds) | bias;
  }

  const Relay& relay_;
  unsigned out_;
  unsigned in_;
};

}  // namespace lehmer::kernels::fused
