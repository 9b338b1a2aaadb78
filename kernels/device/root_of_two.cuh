// The IBDWT's weights modulo the prime 2^Order - 1. There 2 has this order, so it has the N-th root
// r = 2^(1 / N mod Order), and the weight r^phase is a power of 2.
#pragma once

#include <cstdint>

#include "device/words.cuh"

namespace lehmer::kernels {

template <std::uint32_t Order>
class RootOfTwo {
 public:
  // For a length that Order does not divide.
  explicit RootOfTwo(const WordGrid& grid) {
    while (per_phase_ * (grid.length % Order) % Order != 1) ++per_phase_;
    per_word_ = (Order - grid.wide_words % Order) * per_phase_ % Order;
  }

  // The weight's logarithm to base 2. N Order must be below 2^32.
  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t log_at(std::uint32_t phase) const {
    return phase * per_phase_ % Order;
  }

  // That of the next word. After a wide word the phase gains N, and r^N = 2.
  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t log_after(std::uint32_t log, bool is_wide) const {
    return wrapped(log + per_word_ + (is_wide ? 1 : 0), Order);
  }

 private:
  std::uint32_t per_phase_ = 1;
  std::uint32_t per_word_ = 0;
};

}  // namespace lehmer::kernels
