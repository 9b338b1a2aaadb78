#include "engine/ntt/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "engine/engine.hpp"

namespace lehmer {
namespace {

using kernels::ntt::Shape;

constexpr std::array odd_factors{1U, 3U, 7U, 9U, 21U};
constexpr std::uint32_t max_tile_bytes = 48 << 10;
constexpr std::uint32_t max_slot_bytes = 2 << 20;

bool is_ntt_length(std::uint32_t fft_length) {
  return fft_length >= 2U << 10 && fft_length <= 32U << 20 && fft_length % 1024 == 0 &&
         std::ranges::count(odd_factors, fft_length >> std::countr_zero(fft_length)) != 0;
}

// A test has p N coefficients, and each is over z deviations with a chance below exp(-z^2 / 2).
bool is_safe(Exponent exponent, std::uint32_t fft_length) {
  constexpr double tests_per_rollback = 1000;
  const double z = std::sqrt(2 * std::log(tests_per_rollback * exponent * fft_length));
  return z * ntt_deviation(exponent, fft_length) <= Health::round_off_limit;
}

Exponent limit_of(std::uint32_t fft_length) {
  Exponent limit = 0;
  for (Exponent step = std::bit_floor(fft_length) << 6; step != 0; step /= 2) {
    if (is_safe(limit + step, fft_length)) limit += step;
  }
  return limit;
}

}  // namespace

// A weighted word is uniform over a range of 2^(b + f), where b = p / N and f is the next word's
// phase / N. A coefficient is twice a sum of N / 2 products of two such, and the mean of 4^(f + f')
// over them is 4^s (4 - 3 s) where f + f' = s modulo 1. That is at most 5.06.
double ntt_deviation(Exponent exponent, std::uint32_t fft_length) {
  return std::sqrt(2 * 5.06 * fft_length) / 12 * std::exp2(2.0 * exponent / fft_length - 92);
}

LengthLimits ntt_limits() {
  std::vector<LengthLimits::Row> rows;
  for (const std::uint32_t odd : odd_factors) {
    for (std::uint32_t length = odd << 10; length <= 32U << 20; length *= 2) {
      if (is_ntt_length(length)) rows.push_back({length, limit_of(length)});
    }
  }
  std::ranges::sort(rows, {}, &LengthLimits::Row::fft_length);
  return LengthLimits(std::move(rows));
}

// Rows of 2048 points have the fewest products, and longer ones have to be split. Short lengths
// take shorter rows, so that there are enough blocks of both passes to fill a card.
std::optional<Shape> ntt_shape(std::uint32_t fft_length) {
  if (!is_ntt_length(fft_length)) return std::nullopt;
  const auto twos = static_cast<std::uint32_t>(std::countr_zero(fft_length));
  Shape shape{fft_length >> twos, 3, twos - 4, 0, 0};
  const auto wants_rows = [&] {
    return shape.columns() > (shape.rows() < 32 ? 32U : shape.rows() < 256 ? 256U : 2048U);
  };
  while (2 * shape.column_bytes() <= max_tile_bytes && wants_rows()) {
    ++shape.log_band_rows;
    --shape.log_columns;
  }
  while (shape.row_warps() > 8) ++shape.log_parts;
  while (shape.log_laps < 4 && (2 * fft_length >> shape.log_laps) > max_slot_bytes)
    ++shape.log_laps;
  return shape;
}

}  // namespace lehmer
