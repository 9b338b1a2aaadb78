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
  LEHMER_DEVICE CarryRelay(const Arguments& arguments, std::uint32_t& shared_ticket)
      : TileRing(arguments.tickets, *arguments.state.audit, shared_ticket),
        slots_(arguments.carries),
        rows_(arguments.shape.rows()),
        log_lap_tiles_(arguments.shape.log_columns - 1 - arguments.shape.log_laps),
        laps_(1U << arguments.shape.log_laps) {}

  // carry_out() is called once, and gives the row's carry.
  template <class CarryOut>
  LEHMER_DEVICE void post(unsigned row, const CarryOut& carry_out) {
    const std::uint32_t lap = lap_of(ticket());
    if (has_last_tile()) row = row + 1 == rows_ ? 0 : row + 1;
    volatile std::uint64_t& slot = slot_of(ticket(), row);
    std::uint64_t found = lap == 0 || closes_ring() ? lap : slot;
    const auto carry = static_cast<std::uint64_t>(carry_out());
    for (std::uint32_t polls = 1; found != lap && is_patient(polls); ++polls) found = slot;
    if (!closes_ring()) slot = (carry + bias) % (2 * bias) | std::uint64_t{lap} * (2 * bias);
  }

  [[nodiscard]] LEHMER_DEVICE std::uint64_t peek(unsigned row) const {
    return row < rows_ ? slot_of(ticket() - 1, row) : 0;
  }

  // `found` is from `peek`.
  LEHMER_DEVICE std::int64_t collect(unsigned row, std::uint64_t found) {
    const std::uint32_t lap = lap_of(ticket() - 1);
    volatile std::uint64_t& slot = slot_of(ticket() - 1, row);
    const auto is_posted = [&] { return upper_register(found) - (lap << 28) - 1 < (1U << 28) - 1; };
    for (std::uint32_t polls = 1; !is_posted() && is_patient(polls); ++polls) found = slot;
    slot = (lap + 1) & (laps_ - 1);
    return static_cast<std::int64_t>(found - (2 * lap + 1) * bias);
  }

 private:
  // A carry is below N 2^width and below 2^(91 - width), so below 2^58. Three times that is
  // too much for the worst case, which the exact check would catch.
  static constexpr std::uint64_t bias = 1ULL << 59;

  [[nodiscard]] LEHMER_DEVICE std::uint32_t lap_of(unsigned poster) const {
    return poster >> log_lap_tiles_;
  }

  [[nodiscard]] LEHMER_DEVICE volatile std::uint64_t& slot_of(unsigned poster, unsigned row) const {
    return slots_[(poster & ((1U << log_lap_tiles_) - 1)) * rows_ + row];
  }

  volatile std::uint64_t* slots_;
  unsigned rows_;
  unsigned log_lap_tiles_;
  unsigned laps_;
};

}  // namespace lehmer::kernels::ntt
