// Sizes that only a real GPU gets through.
#include "engine/engine_fixture.hpp"

namespace lehmer {
namespace {

using LargeLengths = EngineFixture;

TEST_P(LargeLengths, AgreeWithGmpAtTheirLimits) {
  for (std::uint32_t words = 20'000; words < 3'000'000; words += words / 2) {
    const auto [length, limit] = length_from(words);
    expect_exact_steps(Residue::random(limit, 1), length, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeLengths, testing::ValuesIn(gpu_engine_kinds),
                         EngineFixture::name);

using LargeCufft = EngineFixture;

TEST_P(LargeCufft, CarriesExactlyInNarrowWords) {
  constexpr std::uint32_t length = 1 << 20;
  for (std::uint32_t bits = 1; bits <= 8; ++bits) {
    expect_exact_steps(Residue::random(prime_at_most(bits * length + 1000), bits), length, 20);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeCufft, testing::Values(EngineKind::cufft), EngineFixture::name);

}  // namespace
}  // namespace lehmer
