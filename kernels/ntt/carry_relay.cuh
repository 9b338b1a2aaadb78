// Hands each row's carry, of 60 bits, from one tile of columns to the next.
#pragma once

#include "device/tile_ring.cuh"
#include "ntt/arguments.hpp"

namespace lehmer::kernels::ntt {

// Only the tiles in flight need slots, so later tiles take those of earlier ones, lap by lap. A
// slot tells its own state, and needs no fence. While it is empty, it holds the lap that may fill
// it. While it is full, it holds the lap in its highest four bits, and then the carry plus 2^59.
//
// A slot is read some time ahead of its use, and again only if it was not ready.
class CarryRelay : public TileRing {
 public:
  // A thread's slots between two tiles, for one of its rows after another.
  class Slots {
   protected:
    // A carry is below N 2^width and below 2^(91 - width), so below 2^58. Three times that is
    // too much for the worst case, which the exact check would catch.
    static constexpr std::uint64_t bias = 1ULL << 59;

    LEHMER_DEVICE Slots(const CarryRelay& relay, unsigned poster) : relay_(relay) {
      const Shape& shape = relay.arguments_.shape;
      const unsigned log_lap_tiles = shape.log_columns - 1 - shape.log_laps;
      lap_ = poster >> log_lap_tiles;
      slot_ = relay.arguments_.carries +
              ((poster - (lap_ << log_lap_tiles)) * shape.rows() + threadIdx.x);
    }

    const CarryRelay& relay_;
    std::uint32_t lap_ = 0;
    volatile std::uint64_t* slot_ = nullptr;
  };

  class Outbox : Slots {
   public:
    LEHMER_DEVICE explicit Outbox(const CarryRelay& relay) : Slots(relay, relay.ticket()) {}

    // carry_out() is called once, and gives the row's carry.
    template <class CarryOut>
    LEHMER_DEVICE void post(const CarryOut& carry_out) {
      std::uint64_t found = lap_ == 0 || relay_.closes_ring() ? lap_ : *slot_;
      const auto carry = static_cast<std::uint64_t>(carry_out());
      for (std::uint32_t polls = 1; found != lap_ && relay_.is_patient(polls); ++polls) {
        found = *slot_;
      }
      const std::uint64_t posted = (carry + bias) % (2 * bias) | std::uint64_t{lap_} * (2 * bias);
      if (!relay_.closes_ring()) *slot_ = posted;
      slot_ += blockDim.x;
    }
  };

  // The first tile's carries come from the last tile, one row up.
  class Inbox : Slots {
   public:
    LEHMER_DEVICE explicit Inbox(const CarryRelay& relay)
        : Slots(relay, relay.ticket() - 1),
          next_lap_((lap_ + 1) % (1U << relay.arguments_.shape.log_laps)) {
      if (relay.closes_ring()) {
        const auto around = static_cast<int>(threadIdx.x == 0 ? relay.arguments_.shape.rows() : 0);
        slot_ += around - 1;
        step_ -= around;
      }
      if (threadIdx.x < relay.arguments_.shape.rows()) found_ = *slot_;
    }

    LEHMER_DEVICE std::int64_t collect(bool has_next_row) {
      const auto is_posted = [&] {
        return upper_register(found_) - (lap_ << 28) - 1 < (1U << 28) - 1;
      };
      for (std::uint32_t polls = 1; !is_posted() && relay_.is_patient(polls); ++polls) {
        found_ = *slot_;
      }
      const auto carry = static_cast<std::int64_t>(found_ - (2 * lap_ + 1) * bias);
      *slot_ = next_lap_;
      slot_ += step_;
      step_ = static_cast<int>(blockDim.x);
      if (has_next_row) found_ = *slot_;
      return carry;
    }

   private:
    std::uint32_t next_lap_;
    int step_ = static_cast<int>(blockDim.x);
    std::uint64_t found_ = 0;
  };

  LEHMER_DEVICE CarryRelay(const Arguments& arguments, std::uint32_t& shared_ticket)
      : TileRing(arguments.tickets, *arguments.state.audit, shared_ticket), arguments_(arguments) {}

 private:
  const Arguments& arguments_;
};

}  // namespace lehmer::kernels::ntt
