// The 2 of the Lucas-Lehmer step, which moves with the shift from one iteration to the next.
#pragma once

#include <cstdint>

#include "device/words.cuh"

namespace lehmer::kernels {

// An amount to take from one word.
struct Subtrahend {
  std::uint32_t word = 0;
  std::int32_t amount = 0;
};

// Every change leaves the XOR of all fields as it was, so a bit that has ever flipped still shows.
class ShiftedTwo {
 public:
  // A `unit` of 1 subtracts the 2, and 0 subtracts nothing.
  LEHMER_HOST_DEVICE void restart(std::uint32_t shift, std::int32_t unit) { set(shift, unit, {}); }

  // One thread calls this once per product, in a kernel before the one that carries.
  LEHMER_HOST_DEVICE void advance(const WordGrid& grid) {
    ShiftedTwo next = *this;  // one reading, or a flip in between would be used and forgotten
    const std::uint64_t p = grid.exponent;
    const std::uint32_t twice = 2 * next.shift_;
    const std::uint32_t shift = twice >= grid.exponent ? twice - grid.exponent : twice;
    const std::uint64_t scaled_bit = std::uint64_t{shift + 1 == p ? 0 : shift + 1} * grid.length;
    // Bit b is in word j = floor(b N / p), at b - ceil(p j / N) = floor((b N - p j) / N).
    const auto word = static_cast<std::uint32_t>(scaled_bit / p);
    const auto bit = static_cast<std::uint32_t>(scaled_bit - p * word) / grid.length;
    next.set(shift, next.unit_, {word, next.unit_ << bit});
    *this = next;
  }

  [[nodiscard]] LEHMER_HOST_DEVICE Subtrahend subtrahend() const { return subtrahend_; }
  [[nodiscard]] LEHMER_HOST_DEVICE bool is_intact() const { return parity_ == fields_xor(); }

 private:
  LEHMER_HOST_DEVICE void set(std::uint32_t shift, std::int32_t unit, Subtrahend subtrahend) {
    parity_ ^= fields_xor();
    shift_ = shift;
    unit_ = unit;
    subtrahend_ = subtrahend;
    parity_ ^= fields_xor();
  }

  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t fields_xor() const {
    return shift_ ^ subtrahend_.word ^ static_cast<std::uint32_t>(unit_ ^ subtrahend_.amount);
  }

  alignas(8) Subtrahend subtrahend_;
  std::uint32_t shift_ = 0;
  std::int32_t unit_ = 0;
  std::uint32_t parity_ = 0;
};

}  // namespace lehmer::kernels
