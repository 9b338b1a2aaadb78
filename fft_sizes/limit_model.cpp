#include "limit_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

// The chance that a whole test at the limit would meet excess round-off, if all words erred alike.
constexpr double rollback_chance = 0.001;

// The same for a carry that does not fit.
constexpr double overflow_chance = 0.0025;

// The chance that a word's error exceeds `z` standard deviations of a word with weight 1.
// Unweighting divides the error by 2^u, with u uniform from 0 to 1.
double tail(double z) {
  constexpr int steps = 256;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    sum += std::erfc(z * std::exp2((i + 0.5) / steps) / std::numbers::sqrt2);
  }
  return sum / steps;
}

double z_with_tail(double chance) {
  double low = 0;
  double high = 20;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (tail(middle) > chance ? low : high) = middle;
  }
  return low;
}

// The deviations that some word of a test exceeds with this chance.
double z_of_a_test(std::uint32_t fft_length, double chance) {
  return z_with_tail(chance / (1.0 * trial_exponent(fft_length) * fft_length));
}

}  // namespace

Exponent trial_exponent(std::uint32_t fft_length) {
  return prime_at_most(static_cast<Exponent>((23.6 - 0.28 * std::log2(fft_length)) * fft_length));
}

double median_round_off(Engine& engine, Exponent exponent) {
  const std::uint32_t length = engine.fft_length().value();
  const Reg x = engine.new_reg();
  engine.load(x, Residue::random(exponent, length));
  std::vector<float> maxima(length < (1U << 20) ? 201 : 61);
  for (float& maximum : maxima) {
    engine.square(x, 1, Step::plain());
    maximum = engine.finish().round_off;
  }
  std::sort(maxima.begin(), maxima.end());
  const double median = maxima[maxima.size() / 2];
  if (!(median < 0.45)) throw ArithmeticError("no measurement at " + length_text(length));
  return median;
}

double bits_by_round_off(std::uint32_t fft_length, double median) {
  // Half of the iterations exceed the median, which fixes the deviation.
  const double deviation = median / z_with_tail(std::numbers::ln2 / fft_length);
  const double allowed = Health::round_off_limit / z_of_a_test(fft_length, rollback_chance);
  // The error grows fourfold with each bit a word. A short transform's size of error also varies
  // with the data, as the sum of its words' squares does.
  const double variation = 1 + 6 / std::sqrt(fft_length);
  return 1.0 * trial_exponent(fft_length) / fft_length +
         std::log2(allowed / deviation / variation) / 2;
}

// A weighted word is 2^(b + u) times a uniform variable of width 1, so its variance is
// 4^b (3 / ln 4) / 12. A square's sums have sqrt(2 N) times that as their deviation, and a carry is
// such a sum over 2^(b + u). It must fit 32 bits.
double bits_by_carries(std::uint32_t fft_length) {
  const double deviation_at_0_bits = std::sqrt(2.0 * fft_length) / (4 * std::log(4.0));
  return std::log2(0x1p31 / z_of_a_test(fft_length, overflow_chance) / deviation_at_0_bits);
}

std::string limit_fields(std::uint32_t fft_length, double bits, double median) {
  return fmt::format("{}\t{}\t{:.3f}\t{}\t{:.4f}", length_text(fft_length),
                     prime_at_most(static_cast<Exponent>(bits * fft_length)), bits,
                     trial_exponent(fft_length), median);
}

}  // namespace lehmer
