#include "math/length_limits.hpp"

#include <algorithm>
#include <limits>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"

namespace lehmer {

LengthLimits::LengthLimits(std::string_view table) {
  for (const auto& fields : table_rows(table)) {
    rows_.push_back({parse_fft_length(fields.at(0)), parse_number<Exponent>(fields.at(1)).value()});
  }
}

Exponent LengthLimits::limit(std::uint32_t fft_length) const {
  const auto above = std::partition_point(
      rows_.begin(), rows_.end(), [&](const Row& row) { return row.fft_length < fft_length; });
  if (above == rows_.end()) return 0;
  if (above->fft_length == fft_length) return above->max_exponent;
  if (above == rows_.begin()) return 0;
  const auto bits = [](const Row& row) { return 1.0 * row.max_exponent / row.fft_length; };
  constexpr double margin_bits = 0.25;
  return static_cast<Exponent>((std::min(bits(above[-1]), bits(*above)) - margin_bits) *
                               fft_length);
}

bool is_7_smooth(std::uint32_t n) {
  for (const std::uint32_t prime : {2U, 3U, 5U, 7U}) {
    while (n > 1 && n % prime == 0) n /= prime;
  }
  return n == 1;
}

std::uint32_t parse_fft_length(std::string_view text) {
  std::uint32_t unit = 1;
  if (text.ends_with('K') || text.ends_with('k')) unit = 1U << 10;
  if (text.ends_with('M') || text.ends_with('m')) unit = 1U << 20;
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  if (!count || *count == 0 || *count > std::numeric_limits<std::uint32_t>::max() / unit) {
    throw UsageError(in_quotes(text) + " is not an FFT length: write it like 4096K, 4M or 4194304");
  }
  return *count * unit;
}

}  // namespace lehmer
