// What changes from one iteration to the next besides the data. It lives in device memory, so that
// one captured graph serves every iteration.
#pragma once

#include <cstdint>

#include "device/product_check.cuh"
#include "device/shifted_two.cuh"

namespace lehmer::kernels {

// A word's term in the checksum of an array. The odd factor shows any one changed word, and words
// that have changed places. The 1 shows words that were zeroed along with the checksum.
LEHMER_HOST_DEVICE std::uint32_t checksum_term(std::uint32_t index, std::int32_t word) {
  return (2 * index + 1) * static_cast<std::uint32_t>(word) + 1;
}

// The kernels' evidence that all is well, which the host reads and clears after each batch.
// Round-off shows damage to transformed data; the rest covers what is not transformed.
struct Audit {
  static constexpr std::uint32_t carry_slots = 256;

  ShiftedTwo two;
  float round_off;        // the running maximum
  std::uint32_t stalled;  // a block gave up its wait for another

  // What atomics add to stays out of the cache line that every block reads.
  alignas(128) std::uint32_t tables;  // their checksum
  std::uint32_t words;                // the checksums of registers as read, less as written
  ProductCheck product;
  alignas(128) std::uint32_t carries[carry_slots];  // posted less collected, over all slots
};

struct IterationState {
  WordGrid grid;
  Audit* audit;

  // A register's checksum follows its words.
  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t* checksum_of(std::int32_t* words) const {
    return reinterpret_cast<std::uint32_t*>(words + grid.length);
  }
};

}  // namespace lehmer::kernels
