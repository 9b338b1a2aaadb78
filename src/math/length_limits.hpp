// The largest exponent that each FFT length holds, such as a table of fft_sizes/.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "math/exponent.hpp"

namespace lehmer {

class LengthLimits {
 public:
  struct Row {
    std::uint32_t fft_length;
    Exponent max_exponent;
  };

  explicit LengthLimits(std::string_view table);
  explicit LengthLimits(std::vector<Row> rows) : rows_(std::move(rows)) {}

  // By increasing length.
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }

  // A length between two rows gets the lower of their bits per word, less a margin.
  // Outside the table the limit is 0.
  [[nodiscard]] Exponent limit(std::uint32_t fft_length) const;

  // Every word needs at least one bit, too.
  [[nodiscard]] bool holds(std::uint32_t fft_length, Exponent exponent) const {
    return fft_length <= exponent && exponent <= limit(fft_length);
  }

 private:
  std::vector<Row> rows_;
};

// Whether n >= 1 has no prime factor above 7.
bool is_7_smooth(std::uint32_t n);

// A number of words, or a number with K (1024) or M (1024 K) in either case. Throws UsageError.
std::uint32_t parse_fft_length(std::string_view text);

}  // namespace lehmer
