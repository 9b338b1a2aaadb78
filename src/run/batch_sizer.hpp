// Sizes batches of iterations by the clock: long enough that the pause between two costs nothing,
// short enough that a request to stop is met at once.
#pragma once

#include <algorithm>
#include <cstdint>

namespace lehmer {

class BatchSizer {
 public:
  static constexpr double target_seconds = 0.2;

  [[nodiscard]] std::uint32_t next() const { return size_; }

  void record(std::uint32_t iterations, double seconds) {
    // A short remnant is mostly overhead, and says little about the pace.
    if (iterations < size_ && seconds < target_seconds) return;
    const double growth = std::min(target_seconds / seconds, max_growth);
    size_ = static_cast<std::uint32_t>(std::clamp(iterations * growth, 1.0, 1e9));
  }

 private:
  // The first iterations, on a residue that is mostly zeros, can be much quicker than the rest.
  static constexpr double max_growth = 2;

  std::uint32_t size_ = 1;
};

}  // namespace lehmer
