// The widths, weights and carries of IBDWT words. src/math/word_layout.hpp has the definitions.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"

namespace lehmer::kernels {

// `index` modulo `size`, which is more than half of it.
LEHMER_HOST_DEVICE std::uint32_t wrapped(std::uint32_t index, std::uint32_t size) {
  return index >= size ? index - size : index;
}

struct WordGrid {
  WordGrid(std::uint32_t p, std::uint32_t n)
      : exponent(p), length(n), narrow_width(p / n), wide_words(p % n) {}

  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t width(std::uint32_t phase) const {
    return narrow_width + (phase < wide_words ? 1 : 0);
  }

  // The phase of word i + j from those of words i and j.
  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t add_phases(std::uint32_t a,
                                                            std::uint32_t b) const {
    return wrapped(a + b, length);
  }

  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t next_phase(std::uint32_t phase) const {
    return add_phases(phase, length - wide_words);
  }

  std::uint32_t exponent;
  std::uint32_t length;
  std::uint32_t narrow_width;
  std::uint32_t wide_words;
};

// 2^(phase / N) and its inverse. The weight of word i + j is the product of theirs, halved if
// the sum of their phases wrapped around.
struct alignas(16) Weight {
  double forward;
  double inverse;
};

// Splits `sum` into a balanced word of `width` bits, which it returns, and a carry left in `sum`.
template <class Integer>
LEHMER_HOST_DEVICE std::int32_t split_word(Integer& sum, std::uint32_t width) {
  const std::int32_t word = sign_extend(static_cast<std::uint32_t>(sum), width);
  sum = (sum >> width) + (static_cast<std::uint32_t>(word) >> 31);
  return word;
}

}  // namespace lehmer::kernels
