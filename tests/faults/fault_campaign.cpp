// fault_campaign ENGINE LENGTH EXPONENT BATCH FIRST_SEED COUNT [--prp] [--no-check]
//
// Strikes each of the engine's targets in turn, until COUNT faults have landed. One line for each:
// the seed, the target, the verdict and the check that failed. Exits with 1 if any ended wrong.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "faults/campaign.hpp"

int main(int argc, char** argv) try {
  using namespace lehmer;
  using Verdict = faults::Campaign::Verdict;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](std::size_t i) {
    return parse_number<std::uint32_t>(words.at(i)).value();
  };
  const auto has = [&](const char* flag) { return std::ranges::count(words, flag) != 0; };
  const EngineKind kind = engine_named(words.at(0)).value();
  faults::Campaign campaign(kind, parse_fft_length(words.at(1)), parse_exponent(words.at(2)),
                            number(3), has("--prp") ? &prp_kind : &ll_kind);
  if (has("--no-check")) campaign.ignore_exact_check();

  const auto targets = faults::targets_of(kind);
  int code = 0;
  for (std::uint32_t seed = number(4), landed = 0; landed < number(5); ++seed) {
    const faults::Target& target = targets[landed % targets.size()];
    const auto [verdict, caught_as] = campaign.run(target, seed);
    if (verdict == Verdict::missed) continue;
    ++landed;
    constexpr std::array verdicts{"missed", "harmless", "caught", "wrong"};
    fmt::print("{}\t{}\t{}\t{}\n", seed, target.name,
               verdicts.at(static_cast<std::size_t>(verdict)), caught_as);
    static_cast<void>(std::fflush(stdout));
    if (verdict == Verdict::wrong) code = 1;
  }
  return code;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "fault_campaign: %s\n", error.what()));
  return 2;
}
