// What is particular to the fused engine: its shapes, its narrowest words and its 32-bit carries.
#include <cmath>

#include "engine/engine_fixture.hpp"
#include "fused/catalogue.hpp"
#include "math/word_layout.hpp"

namespace lehmer {
namespace {

using kernels::fused::column_shapes;
using kernels::fused::row_shapes;

class Fused : public EngineFixture {
 protected:
  static void expect_exact(const FusedPlan& plan) {
    SCOPED_TRACE(plan.name());
    const Exponent p = prime_at_most(plan.fft_length() / 5 * 93);
    expect_exact_products(*make_gpu_engine(list_gpus().front(), plan, p), p);
  }

  static bool fits(const FusedPlan& plan) { return card_has(plan.shared_bytes(), plan.name()); }
};

TEST_P(Fused, EveryColumnShapeIsExact) {
  for (const auto& shape : column_shapes) {
    if (const FusedPlan plan{shape, row_shapes.front()}; fits(plan)) expect_exact(plan);
  }
}

TEST_P(Fused, EveryRowShapeIsExact) {
  for (const auto& shape : row_shapes) {
    if (const FusedPlan plan{column_shapes.front(), shape}; fits(plan)) expect_exact(plan);
  }
}

TEST_P(Fused, CarriesExactlyAtEveryWordSize) { expect_exact_at_every_word_size(8192, 6); }

TEST_P(Fused, NarrowWordsStaySmall) {
  constexpr std::uint32_t length = 2048;
  const Exponent p = prime_at_most(least_exponent(EngineKind::fused, length) + 50);
  const auto engine = make(p, length);
  engine->square(loaded(*engine, Residue::random(p, 1)), 500, Step::plain());
  EXPECT_LT(engine->finish().round_off, 1e-6F);
}

// Equal words add up where random ones cancel. The sums here stay below 2^51.
TEST_P(Fused, ACarryThatIsTooLargeIsAnError) {
  constexpr std::uint32_t length = 65536;
  const WordLayout layout(prime_at_most(length / 2 * 35), length);
  const auto health_with = [&](Word word) {
    const auto engine = make(layout.exponent(), length);
    const Residue value = layout.to_residue(std::vector<Word>(length, word));
    engine->square(loaded(*engine, value), 1, Step::plain());
    return engine->finish();
  };
  EXPECT_TRUE(is_sound(health_with(1 << 14)));
  EXPECT_EQ(health_with((1 << 16) - 1).damage, "a product");
}

INSTANTIATE_TEST_SUITE_P(Gpu, Fused, testing::Values(EngineKind::fused), EngineFixture::name);

}  // namespace
}  // namespace lehmer
