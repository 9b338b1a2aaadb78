// What changes from one iteration to the next besides the data. It lives in device memory, so that
// one captured graph serves every iteration.
#pragma once

#include <cstdint>

#include "device/check_number.cuh"
#include "device/shifted_two.cuh"

namespace lehmer::kernels {

// exact_check.cuh has the notation.
struct CheckConstants {
  CheckNumber carry_gain;  // r - 1
  CheckNumber over_r;
};

// The check's own account of the shift s. It shares no variable with ShiftedTwo, so that a fault in
// either sets the two at odds.
struct CheckedShift {
  std::uint32_t scaled;  // s N modulo p
  CheckNumber weight;    // t to that power, or 0 if nothing is subtracted
};

// The host knows what both must be, so a check that stops running fails.
struct CheckCounts {
  std::uint32_t products = 0;
  std::uint32_t audits_passed = 0;
  std::uint32_t multipliers = 0;  // a digest of those that came from bits

  // The factor is odd, so any one wrong multiplier shows.
  constexpr void note_multiplier(std::uint32_t multiplier) {
    multipliers = multipliers * 0x9E37'79B1 + multiplier;
  }

  bool operator==(const CheckCounts&) const = default;
};

// The exact check's books.
struct Ledger {
  static constexpr std::uint32_t slot_count = 32;

  using Total = unsigned long long;  // of forms, and of the type that atomicAdd takes

  // A cache line each, since atomics on one line take turns.
  struct alignas(128) Slot {
    Total carries;
    Total words;  // 0 only if there was no audit
  };

  CheckNumber expected;   // S
  std::uint32_t squares;  // 0 if the operation's one product is in `expected` already
  CheckedShift shift;
  std::uint32_t next_bit;  // counted from 1, or 0 if the operation has none
  CheckCounts counts;
  Slot slots[slot_count];
};

// The kernels' evidence that all is well, which the host reads and clears after each batch.
struct Audit {
  ShiftedTwo two;
  std::uint32_t multiplier;  // of the product that is being carried: 1 or 3
  float round_off;           // the running maximum
  std::uint32_t stalled;     // a block gave up its wait for another
  Ledger ledger;
};

// A flipped bit can empty a slot or skip a ticket, and a wait for another block would never end. So
// it is given up after some 0.1 s, a hundred tiles' time on a slow card, and later waits of the
// batch soon after.
LEHMER_DEVICE bool is_patient(Audit& audit, std::uint32_t polls) {
  if (polls % 256 != 0) return true;
  volatile std::uint32_t& stalled = audit.stalled;
  if (polls == 1 << 19) stalled = 1;
  return stalled == 0;
}

struct IterationState {
  static constexpr std::uint32_t most_bits = 1 << 14;

  WordGrid grid;
  CheckConstants constants;
  Audit* audit;
  const std::uint8_t* bits;  // of Engine::square_and_triple
};

}  // namespace lehmer::kernels
