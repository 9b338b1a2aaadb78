// How the irrational-base discrete weighted transform (IBDWT) cuts p bits into N words
// (Crandall and Fagin, Math. Comp. 62, 1994).
//
// Word j starts at bit ceil(p j / N) = (p j + phase_j) / N, where phase_j = -p j mod N. With word j
// weighted by 2^(phase_j / N), a cyclic convolution of length N is a product modulo 2^p - 1.
// Words are balanced, in [-2^(width - 1), 2^(width - 1)), so that the convolution's terms cancel
// and its sums grow as sqrt(N) instead of N.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "math/residue.hpp"

namespace lehmer {

using Word = std::int32_t;

class WordLayout {
 public:
  // Words of 1 to max_width bits.
  static constexpr std::uint32_t max_width = 30;
  WordLayout(Exponent exponent, std::uint32_t length);

  [[nodiscard]] Exponent exponent() const { return exponent_; }
  [[nodiscard]] std::uint32_t length() const { return length_; }

  [[nodiscard]] std::uint32_t first_bit(std::uint32_t word) const;
  [[nodiscard]] std::uint32_t phase(std::uint64_t word) const;
  [[nodiscard]] long double weight(std::uint64_t word) const;

  [[nodiscard]] std::vector<Word> to_words(const Residue& residue) const;

  // The words may have any size and sign. If the conversion goes wrong, the result is not intact.
  [[nodiscard]] Residue to_residue(std::span<const Word> words) const;

  // A run of words, which may wrap around, that nearly always settles Residue::res64(shift).
  struct Window {
    std::uint32_t first_word;
    std::uint32_t count;
  };
  [[nodiscard]] Window res64_window(std::uint32_t shift) const;

  // Nothing if a carry from below that window could change the answer.
  [[nodiscard]] std::optional<std::uint64_t> res64(std::span<const Word> window_words,
                                                   std::uint32_t shift) const;

 private:
  Exponent exponent_;
  std::uint32_t length_;
};

}  // namespace lehmer
