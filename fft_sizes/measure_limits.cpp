// Measures an engine's round-off on GPU 0, and prints the table of exponent limits.
// README.md in this folder gives the model.
//
//   measure_limits ENGINE FROM TO
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/gpu.hpp"

namespace lehmer {
namespace {

// The chance that a whole test at the limit meets excess round-off at all.
constexpr double rollback_chance = 0.001;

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

// The median, over single iterations on random data, of the largest error.
double median_round_off(const Gpu& gpu, EngineKind kind, Exponent exponent, std::uint32_t length) {
  const auto engine = make_gpu_engine(gpu, kind, exponent, length);
  const Reg x = engine->new_reg();
  engine->load(x, Residue::random(exponent, length));
  std::vector<float> maxima(length < (1U << 20) ? 201 : 61);
  for (float& maximum : maxima) {
    engine->square(x, 1, Step::plain());
    maximum = engine->finish().max;
  }
  std::sort(maxima.begin(), maxima.end());
  return maxima[maxima.size() / 2];
}

void print_row(const Gpu& gpu, EngineKind kind, std::uint32_t length) {
  // Somewhat below any limit, where the round-off is neither tiny nor folded back at 0.5.
  const double trial_bits = 23.6 - 0.28 * std::log2(length);
  const Exponent trial = prime_at_most(static_cast<Exponent>(trial_bits * length));
  const double median = median_round_off(gpu, kind, trial, length);
  if (!(median < 0.45)) throw ArithmeticError("no measurement at " + length_text(length));

  // Half of the iterations exceed the median, which fixes the deviation.
  const double deviation = median / z_with_tail(std::numbers::ln2 / length);
  const double words_per_test = 1.0 * trial * length;
  const double allowed = RoundOff::default_limit / z_with_tail(rollback_chance / words_per_test);
  // The error grows fourfold with each bit a word. A short transform's size of error also varies
  // with the data, as the sum of its words' squares does.
  const double variation = 1 + 6 / std::sqrt(length);
  const double bits = 1.0 * trial / length + std::log2(allowed / deviation / variation) / 2;
  fmt::print("{}\t{}\t{:.3f}\t{}\t{:.4f}\n", length_text(length),
             prime_at_most(static_cast<Exponent>(bits * length)), bits, trial, median);
  static_cast<void>(std::fflush(stdout));
}

// Enough lengths to choose from. LengthLimits covers those in between.
bool is_tabled(std::uint32_t length) {
  const std::uint32_t unit = length <= (16U << 20) ? 1U << 10 : 16U << 10;
  return length % unit == 0 || std::has_single_bit(length);
}

void print_table(const std::vector<std::string>& arguments) {
  const auto kind = arguments.size() == 3 ? engine_named(arguments[0]) : std::nullopt;
  if (!kind || kind == EngineKind::gmp) throw UsageError("usage: measure_limits ENGINE FROM TO");
  const Gpu gpu = list_gpus().front();
  fmt::print("# The {} engine on {}; {}.\n", arguments[0], gpu.name, cuda_versions());
  fmt::print("# length\tmax exponent\tbits a word\ttrial exponent\tits median round-off\n");
  const auto last = parse_fft_length(arguments[2]);
  for (auto length = parse_fft_length(arguments[1]); length <= last; ++length) {
    if (is_tabled(length) && has_length(*kind, length)) print_row(gpu, *kind, length);
  }
}

}  // namespace
}  // namespace lehmer

int main(int argc, char** argv) {
  try {
    lehmer::print_table({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
