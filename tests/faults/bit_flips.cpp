// bit_flips ENGINE LENGTH EXPONENT BATCH FIRST_SEED COUNT [--prp] [--no-checksums]
//
// One line for each flipped bit: the seed, the allocation, its size, the verdict and the check that
// failed. Exits with 1 if any run ended wrong. BATCH iterations should take about 1.2 ms, which is
// as long as a flip may be put off.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "faults/trial.hpp"

int main(int argc, char** argv) try {
  using namespace lehmer;
  using faults::FlipCampaign;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto first = parse_number<std::uint32_t>(words.at(4)).value();
  const auto count = parse_number<std::uint32_t>(words.at(5)).value();
  const Gpu gpu = list_gpus().front();
  FlipCampaign campaign(gpu, engine_named(words.at(0)).value(), parse_fft_length(words.at(1)),
                        parse_exponent(words.at(2)),
                        parse_number<std::uint32_t>(words.at(3)).value(),
                        std::ranges::count(words, "--prp") != 0 ? TestKind::prp : TestKind::ll);
  if (words.back() == "--no-checksums") campaign.ignore_checksums();

  int code = 0;
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    const FlipCampaign::Flip flip = campaign.run(seed);
    constexpr std::array verdicts{"harmless", "caught", "wrong"};
    fmt::print("{}\t{}\t{}\t{}\t{}\n", seed, flip.allocation, flip.allocation_bytes,
               verdicts.at(static_cast<std::size_t>(flip.verdict)), flip.caught_as);
    static_cast<void>(std::fflush(stdout));
    if (flip.verdict == FlipCampaign::Verdict::wrong) code = 1;
  }
  return code;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "bit_flips: %s\n", error.what()));
  return 2;
}
