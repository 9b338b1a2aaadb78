// Measures an engine on GPU 0, and prints its table of lengths. README.md gives the method.
//
//   measure_limits ENGINE FROM TO
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <limits>
#include <map>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/choice/timing.hpp"
#include "engine/gpu.hpp"
#include "limit_model.hpp"

namespace lehmer {
namespace {

// Enough lengths to choose from. LengthLimits covers those in between.
bool is_tabled(std::uint32_t length) {
  const std::uint32_t unit = length <= (16U << 20) ? 1U << 10 : 16U << 10;
  return length % unit == 0 || std::has_single_bit(length);
}

void print_cufft_table(const Gpu& gpu, std::uint32_t first, std::uint32_t last) {
  fmt::print("{}\n", limit_headings);
  for (auto length = first; length <= last; ++length) {
    if (!is_tabled(length) || !has_length(EngineKind::cufft, length)) continue;
    const Exponent trial = trial_exponent(length);
    const double median =
        median_round_off(*make_gpu_engine(gpu, EngineKind::cufft, trial, length), trial);
    fmt::print("{}\n", limit_fields(length, bits_by_round_off(length, median), median));
  }
}

// A length's plans by their microseconds per iteration.
using Ranking = std::multimap<double, FusedPlan>;

std::map<std::uint32_t, Ranking> rank_plans(const Gpu& gpu, std::uint32_t first,
                                            std::uint32_t last) {
  std::map<std::uint32_t, Ranking> rankings;
  for (const FusedPlan& plan : all_fused_plans()) {
    const std::uint32_t length = plan.fft_length();
    const int columns = plan.columns.length();
    const int rows = plan.rows.length();
    if (length < first || length > last || columns > 2 * rows || rows > 3 * columns) continue;
    const Exponent trial = trial_exponent(length);
    const double seconds = seconds_per_iteration(*make_gpu_engine(gpu, plan, trial), trial, {});
    rankings[length].emplace(1e6 * seconds, plan);
    fmt::print(stderr, "{}\t{}\t{:.2f}\n", length_text(length), plan.name(), 1e6 * seconds);
  }
  return rankings;
}

// Drops the lengths that a longer one comes within 2% of, where that leaves no wide gap. Those
// that are in the table stay, since a user's settings may name them.
void drop_slow_lengths(std::map<std::uint32_t, Ranking>& rankings) {
  const auto widest_gap = [](std::uint32_t length) {
    if (length < (1U << 20)) return 1.5;
    return length < (4U << 20) || length >= (10U << 20) ? 1.12 : 1.075;
  };
  double to_beat = std::numeric_limits<double>::infinity();
  for (auto it = rankings.end(); --it != rankings.begin();) {
    const double microseconds = it->second.begin()->first;
    const std::uint32_t below = std::prev(it)->first;
    if (1.02 * microseconds >= to_beat && std::next(it)->first <= widest_gap(below) * below &&
        !has_length(EngineKind::fused, it->first)) {
      it = rankings.erase(it);
    } else {
      to_beat = std::min(to_beat, microseconds);
    }
  }
}

// A limit is not lowered, since a length that a user has set is refused beyond it.
double tabled_bits(std::uint32_t length) {
  if (!has_length(EngineKind::fused, length)) return 0;
  return (length_limits(EngineKind::fused).limit(length) + 0.5) / length;
}

void print_fused_table(const Gpu& gpu, std::uint32_t first, std::uint32_t last) {
  auto rankings = rank_plans(gpu, first, last);
  if (rankings.empty()) throw UsageError("there is no length in that range");
  drop_slow_lengths(rankings);
  fmt::print("{}\tplans\n", limit_headings);
  // What a block may have on compute capabilities 9.0, 8.0, 8.6 and 7.5.
  constexpr std::array<std::size_t, 4> shared_kib{227, 163, 99, 64};
  for (const auto& [length, ranking] : rankings) {
    const Exponent trial = trial_exponent(length);
    std::string plans;
    double median = 0;
    auto best = ranking.begin();
    for (const std::size_t kib : shared_kib) {
      const auto before = best;
      while (best != ranking.end() && best->second.shared_bytes() > kib << 10) ++best;
      if (best == ranking.end() || (best == before && !plans.empty())) continue;
      plans += "\t" + best->second.name();
      median =
          std::max(median, median_round_off(*make_gpu_engine(gpu, best->second, trial), trial));
    }
    const double bits = std::max(
        tabled_bits(length), std::min(bits_by_round_off(length, median), bits_by_carries(length)));
    fmt::print("{}{}\n", limit_fields(length, bits, median), plans);
  }
}

void print_table(const std::vector<std::string>& arguments) {
  const auto kind = arguments.size() == 3 ? engine_named(arguments[0]) : std::nullopt;
  if (kind != EngineKind::fused && kind != EngineKind::cufft) {
    throw UsageError("usage: measure_limits fused|cufft FROM TO");
  }
  const Gpu gpu = list_gpus().front();
  fmt::print("# The {} engine on {}; {}.\n", arguments[0], gpu.name, cuda_versions());
  const auto print = kind == EngineKind::fused ? print_fused_table : print_cufft_table;
  print(gpu, parse_fft_length(arguments[1]), parse_fft_length(arguments[2]));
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
