// What is particular to the integer engine: its shapes, its word sizes and its range check.
#include <fmt/format.h>

#include <cmath>

#include "engine/engine_fixture.hpp"
#include "math/word_layout.hpp"

namespace lehmer {
namespace {

using kernels::ntt::Shape;

class Ntt : public EngineFixture {
 protected:
  static void expect_exact(const Shape& shape) {
    SCOPED_TRACE(fmt::format("{} bands of 2^{} rows, 2^{} columns in 2^{} parts", shape.odd,
                             shape.log_band_rows, shape.log_columns, shape.log_parts));
    const Exponent p = prime_at_most(shape.fft_length() / 4 * 157);
    expect_exact_products(*make_gpu_engine(list_gpus().front(), shape, p), p);
  }

  static float largest_share(const Residue& value, std::uint32_t length) {
    const auto engine = make(value.exponent(), length);
    engine->square(loaded(*engine, value), 1, Step::plain());
    return engine->finish().round_off;
  }
};

// Each radix of the root, with up to three stages after it, and each odd factor before some.
TEST_P(Ntt, EveryColumnShapeIsExact) {
  for (std::uint32_t log_rows = 3; log_rows <= 10; ++log_rows) expect_exact({1, log_rows, 5, 0, 0});
  for (const std::uint32_t odd : {3, 7, 9, 21}) {
    expect_exact({odd, 3, 5, 0, 0});
    expect_exact({odd, 5, 5, 0, 0});
  }
  for (const Shape& shape : {Shape{3, 4, 5, 0, 0}, Shape{9, 6, 5, 0, 0}, Shape{3, 7, 5, 0, 0},
                             Shape{7, 7, 5, 0, 0}, Shape{3, 8, 5, 0, 0}}) {
    expect_exact(shape);
  }
}

TEST_P(Ntt, EveryRowShapeIsExact) {
  for (std::uint32_t log_columns = 6; log_columns <= 11; ++log_columns) {
    expect_exact({1, 3, log_columns, 0, 0});
  }
  for (std::uint32_t log_parts = 1; log_parts <= 3; ++log_parts) {
    expect_exact({1, 3, 11 + log_parts, log_parts, 0});
  }
}

TEST_P(Ntt, TilesTakeTurnsAtTheSlotsForCarries) {
  for (const std::uint32_t log_laps : {1, 4}) expect_exact({3, 3, 6, 0, log_laps});
}

TEST_P(Ntt, CarriesExactlyAtEveryWordSize) { expect_exact_at_every_word_size(3072, 4); }

TEST_P(Ntt, NarrowWordsStaySmall) {
  constexpr std::uint32_t length = 2048;
  const Exponent p = prime_at_most(least_exponent(GetParam(), length) + 50);
  expect_exact_steps(Residue::random(p, 1), length, 500);
}

// Equal words add up where random ones cancel, so these carries need far more than 32 bits.
TEST_P(Ntt, CarriesTheLargestCoefficientsThatFit) {
  constexpr std::uint32_t length = 4096;
  const WordLayout halves(prime_at_most(length * 39 + length / 2), 2 * length);
  for (const Word half : {(1 << 18) - 1, -(1 << 18)}) {
    const Residue value = halves.to_residue(std::vector<Word>(halves.length(), half));
    EXPECT_GT(largest_share(value, length), 1e-3F);
    expect_exact_steps(value, length, 2);
  }
}

TEST_P(Ntt, AHigherRoundOffLimitDoesNotApply) {
  const Exponent p = prime_at_most(2048 * 44);
  const auto engine = make(p, 2048);
  engine->square(loaded(*engine, Residue::random(p, 1)), 1, Step::plain());
  EXPECT_FALSE(engine->finish().is_sound(1));
}

// The limits rest on this model. The largest of 16K coefficients, of which few are at the phases
// with the largest deviation, should be about 3.4 times that.
TEST_P(Ntt, CoefficientsAreAsLargeAsTheModelSays) {
  constexpr std::uint32_t length = 16384;
  const Exponent limit = length_limits(GetParam()).limit(length);
  for (const Exponent near : {limit, limit - length / 3, limit - length * 2 / 3}) {
    const Exponent p = prime_at_most(near);
    const double deviations =
        largest_share(Residue::random(p, 1), length) / ntt_deviation(p, length);
    EXPECT_GT(deviations, 2.5) << p;
    EXPECT_LT(deviations, 4.8) << p;
  }
  EXPECT_GT(largest_share(Residue::random(prime_at_most(limit + length), 1), length), 0.49F);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Ntt, testing::Values(EngineKind::ntt), EngineFixture::name);

}  // namespace
}  // namespace lehmer
