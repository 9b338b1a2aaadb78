// Hands each row's carry, of 64 bits, from one tile of columns to the next.
#pragma once

#include "device/tile_ring.cuh"
#include "ntt/arguments.hpp"

namespace lehmer::kernels::ntt {

// A slot is 0 while it is empty, so a carry is its own signal and needs no fence.
class CarryRelay : public TileRing {
 public:
  LEHMER_DEVICE CarryRelay(const Arguments& arguments, std::uint32_t& shared_ticket)
      : TileRing(arguments.tickets, *arguments.state.audit, shared_ticket),
        slots_(arguments.carries),
        rows_(arguments.shape.rows()) {}

  LEHMER_DEVICE void post(unsigned row, std::int64_t carry) {
    if (closes_ring()) return;
    if (has_last_tile()) row = row + 1 == rows_ ? 0 : row + 1;
    slots_[ticket() * rows_ + row] = static_cast<std::uint64_t>(carry) ^ bias;
  }

  LEHMER_DEVICE std::int64_t collect(unsigned row) {
    volatile std::uint64_t& slot = slots_[(ticket() - 1) * rows_ + row];
    std::uint64_t posted = 0;
    for (std::uint32_t polls = 1; posted == 0 && is_patient(polls); ++polls) posted = slot;
    slot = 0;
    return static_cast<std::int64_t>(posted ^ bias);
  }

 private:
  // A carry is below N 2^width and below 2^(91 - width), so below 2^59.
  static constexpr std::uint64_t bias = 1ULL << 63;

  volatile std::uint64_t* slots_;
  unsigned rows_;
};

}  // namespace lehmer::kernels::ntt
