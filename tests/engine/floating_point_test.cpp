// What only a floating-point engine can get wrong: word sizes and round-off.
#include <cmath>

#include "engine/engine_fixture.hpp"

namespace lehmer {
namespace {

class FloatingPoint : public EngineFixture {
 protected:
  static float round_off_with(Exponent exponent, std::uint32_t fft_length) {
    const auto engine = make(exponent, fft_length);
    engine->square(loaded(*engine, Residue::random(exponent, 1)), 2, Step::plain());
    const float round_off = engine->finish().round_off;
    EXPECT_EQ(engine->finish().round_off, 0) << "finish starts a new record";
    return round_off;
  }
};

TEST_P(FloatingPoint, RoundOffGrowsWithTheWordsUntilTheyAreTooLarge) {
  const auto [length, limit] = length_from(1024);
  const float at_limit = round_off_with(limit, length);
  EXPECT_GT(at_limit, 0.02F);
  EXPECT_LT(at_limit, Health::round_off_limit);
  EXPECT_LT(round_off_with(prime_at_most(limit - 2 * length), length), at_limit / 8);
  EXPECT_GT(round_off_with(prime_at_most(limit + 2 * length), length), 0.49F);
  EXPECT_TRUE(std::isinf(round_off_with(prime_at_most(29 * length), length)));
}

INSTANTIATE_TEST_SUITE_P(Gpu, FloatingPoint, testing::Values(EngineKind::fused, EngineKind::cufft),
                         EngineFixture::name);

using Cufft = EngineFixture;

TEST_P(Cufft, CarriesExactlyAtEveryWordSize) {
  for (const std::uint32_t length : {32U, 96U, 1120U}) expect_exact_at_every_word_size(length, 12);
  expect_exact_at_every_word_size(9216, 3);
}

TEST_P(Cufft, RunsAWholeTest) {
  const auto engine = make(521, 32);
  const Reg x = loaded(*engine, Residue(521, 4).shifted(100));
  engine->square(x, 519, Step::lucas_lehmer(100));
  EXPECT_TRUE(engine->store(x).is_zero());
}

INSTANTIATE_TEST_SUITE_P(Gpu, Cufft, testing::Values(EngineKind::cufft), EngineFixture::name);

}  // namespace
}  // namespace lehmer
