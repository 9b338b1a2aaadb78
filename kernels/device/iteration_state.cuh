// What changes from one iteration to the next besides the data. It lives in device memory, so that
// one captured graph serves every iteration.
#pragma once

#include <cstdint>

#include "device/words.cuh"

namespace lehmer::kernels {

// The shifted 2 of the Lucas-Lehmer step, as an amount to take from one word.
struct Subtrahend {
  std::uint32_t shift = 0;
  std::int32_t unit = 0;  // 0 subtracts nothing
  std::uint32_t word = 0;
  std::int32_t amount = 0;

  // One thread calls this once per product, in a kernel before the one that carries.
  LEHMER_HOST_DEVICE void advance(const WordGrid& grid) {
    const std::uint64_t p = grid.exponent;
    shift = 2 * shift >= grid.exponent ? 2 * shift - grid.exponent : 2 * shift;
    const std::uint64_t scaled_bit = std::uint64_t{shift + 1 == p ? 0 : shift + 1} * grid.length;
    // Bit b is in word j = floor(b N / p), at b - ceil(p j / N) = floor((b N - p j) / N).
    word = static_cast<std::uint32_t>(scaled_bit / p);
    amount = unit << (static_cast<std::uint32_t>(scaled_bit - p * word) / grid.length);
  }
};

struct IterationState {
  WordGrid grid;
  Subtrahend* subtrahend;
  float* round_off;  // the running maximum
};

}  // namespace lehmer::kernels
