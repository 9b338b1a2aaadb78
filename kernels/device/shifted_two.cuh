// The 2 of the Lucas-Lehmer step, which moves with the shift from one iteration to the next.
#pragma once

#include <cstdint>

#include "device/exposure.cuh"
#include "device/words.cuh"

namespace lehmer::kernels {

// 2^bit is to be taken from one word, or from none.
struct alignas(8) Subtrahend {
  std::uint32_t word = ~0U;
  std::uint32_t bit = 0;
};

class ShiftedTwo {
 public:
  // Subtracts nothing.
  ShiftedTwo() = default;

  explicit ShiftedTwo(std::uint32_t shift) : shift_(shift), subtracts_(1) {}

  // One thread calls this once per product, in a kernel before the one that carries.
  LEHMER_DEVICE void advance(const WordGrid& grid) {
    if (subtracts_ == 0) return;
    expose(Site::ledger, shift_);
    shift_ = wrapped(2 * shift_, grid.exponent);
    const std::uint64_t p = grid.exponent;
    const std::uint64_t scaled_bit = std::uint64_t{shift_ + 1 == p ? 0 : shift_ + 1} * grid.length;
    // Bit b is in word j = floor(b N / p), at b - ceil(p j / N) = floor((b N - p j) / N).
    const auto word = static_cast<std::uint32_t>(scaled_bit / p);
    subtrahend_ = {word, static_cast<std::uint32_t>(scaled_bit - p * word) / grid.length};
    expose(Site::ledger, subtrahend_);
  }

  [[nodiscard]] LEHMER_HOST_DEVICE Subtrahend subtrahend() const { return subtrahend_; }

 private:
  Subtrahend subtrahend_;
  std::uint32_t shift_ = 0;
  std::uint32_t subtracts_ = 0;
};

}  // namespace lehmer::kernels
