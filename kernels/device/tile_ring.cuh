// The order in which the blocks of a column pass take their tiles, so that each can hand its rows'
// carries to the next while both are in flight.
//
// Blocks draw tickets as they start, and a block waits only for an earlier ticket. That block is
// running, and waits only for earlier tickets itself, so no order of starting can deadlock. The
// rows close into a ring, as 2^p = 1: the first ticket only posts the first tile's carries, and one
// extra ticket does that tile again at the end.
#pragma once

#include "device/iteration_state.cuh"
#include "device/two_passes.hpp"
#include "device/warp.cuh"

namespace lehmer::kernels {

class TileRing {
 public:
  // The block draws its ticket together. The last column pass is over by now, even where kernels
  // overlap: a row pass lies between, and waits for it before letting this one start.
  LEHMER_DEVICE TileRing(const Tickets& tickets, Audit& audit, std::uint32_t& shared_ticket)
      : tickets_(tickets), audit_(audit) {
    // A damaged counter must not lead outside the matrix.
    const unsigned last = gridDim.x - 1;
    if (threadIdx.x == 0) shared_ticket = min(atomicInc(tickets.next, last), last);
    __syncthreads();
    ticket_ = shared_ticket;
  }

  [[nodiscard]] LEHMER_DEVICE unsigned tile_index() const { return closes_ring() ? 0 : ticket_; }
  [[nodiscard]] LEHMER_DEVICE bool only_posts() const { return ticket_ == 0; }

  // The last ticket must not overwrite the first tile before the first ticket has read it.
  LEHMER_DEVICE void pass_on_first_tile() const {
    if (threadIdx.x != 0) return;
    volatile std::uint32_t& was_read = *tickets_.first_tile_was_read;
    if (only_posts()) was_read = 1;
    if (!closes_ring()) return;
    for (std::uint32_t polls = 1; was_read == 0 && is_patient(polls);) ++polls;
    was_read = 0;
  }

 protected:
  [[nodiscard]] LEHMER_DEVICE unsigned ticket() const { return ticket_; }
  [[nodiscard]] LEHMER_DEVICE bool closes_ring() const { return ticket_ == gridDim.x - 1; }

  // Its carries go to the first tile, one row down.
  [[nodiscard]] LEHMER_DEVICE bool has_last_tile() const { return ticket_ == gridDim.x - 2; }

  [[nodiscard]] LEHMER_DEVICE bool is_patient(std::uint32_t polls) const {
    return kernels::is_patient(audit_, polls);
  }

 private:
  const Tickets& tickets_;
  Audit& audit_;
  unsigned ticket_ = 0;
};

}  // namespace lehmer::kernels
