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
  static bool fits(const FusedPlan& plan) { return card_has(plan.shared_bytes(), plan.name()); }
};

TEST_P(Fused, EveryColumnShapeIsExact) {
  for (const auto& shape : column_shapes) {
    if (const FusedPlan plan{shape, row_shapes.front()}; fits(plan)) expect_exact_plan(plan);
  }
}

TEST_P(Fused, EveryRowShapeIsExact) {
  for (const auto& shape : row_shapes) {
    if (const FusedPlan plan{column_shapes.front(), shape}; fits(plan)) expect_exact_plan(plan);
  }
}

TEST_P(Fused, CarriesExactlyAtEveryWordSize) { expect_exact_at_every_word_size(8192, 6); }

// The mean is 0.16 here. With the gain left in it is 0.20, and with half of it 0.17.
TEST_P(Fused, TheInverseWeightsUndoTheGainOfTheTransforms) {
  constexpr Exponent p = 2'587'217;
  constexpr int squarings = 8;
  const auto engine = make(p, 128 << 10);
  const Reg x = loaded(*engine, Residue::random(p, 1));
  float sum = 0;
  for (int i = 0; i < squarings; ++i) {
    engine->square(x, 1, Step::plain());
    sum += engine->finish().round_off;
  }
  EXPECT_NEAR(sum / squarings, 0.16, 0.025);
}

// The least widths at which a carry is left in a chain's last word, and in its second.
TEST_P(Fused, NarrowWordsStaySmall) {
  constexpr std::uint32_t length = 2048;
  for (const auto& [least, round_off] :
       {std::pair{least_exponent(EngineKind::fused, length), 1e-10F},
        {(bits_to_absorb_a_carry(length) + 1) * length, 1e-6F}}) {
    const Exponent p = prime_at_most(least + 50);
    const auto engine = make(p, length);
    const Reg x = loaded(*engine, Residue::random(p, 1));
    engine->square(x, 300, Step::plain());
    engine->square_and_triple(x, std::vector(100, true));
    EXPECT_TRUE(engine->finish().is_sound(round_off)) << p;
  }
}

// The words' mean adds up with the length, where their spread does with its root.
TEST_P(Fused, NarrowWordsStaySmallAtLongerLengths) {
  for (const std::uint32_t length : {16U << 10, 24U << 10}) {
    const Exponent p = prime_at_most(least_exponent(EngineKind::fused, length) + 100);
    const auto engine = make(p, length);
    const Reg x = loaded(*engine, Residue::random(p, 1));
    engine->square(x, 40, Step::plain());
    engine->square_and_triple(x, std::vector(40, true));
    EXPECT_TRUE(engine->finish().is_sound(1e-8F)) << p;
  }
}

TEST_P(Fused, EveryKernelIsExactInNarrowWords) {
  for (const std::uint32_t length : {2048, 16384}) {
    const Exponent p = prime_at_most(least_exponent(EngineKind::fused, length) + length / 3);
    expect_exact_products(*make(p, length), p);
  }
}

// Two words of this width just absorb a product's carry. What they left of a sum's would show in
// the round-off of the next product.
TEST_P(Fused, ACarriedSumHasWordsOfTheUsualSize) {
  constexpr std::uint32_t length = 2048;
  const Exponent p = prime_at_most((bits_to_absorb_a_carry(length) + 1) * length + 50);
  const auto engine = make(p, length);
  const Reg x = loaded(*engine, Residue::random(p, 1));
  const Multiplicand m = engine->new_multiplicand();
  const auto round_off_of_product = [&] {
    EXPECT_TRUE(is_sound(engine->finish()));
    engine->load(x, Residue::random(p, 2));
    engine->mul(x, m);
    return engine->finish().round_off;
  };
  engine->prepare(m, x);
  const float usual = round_off_of_product();
  engine->correlate({m}, Multiplicands(41, m), Multiplicands(81, m));
  engine->carry({m}, x);
  EXPECT_LT(round_off_of_product(), 3 * usual);
}

// At both ends of the exponents that have the headroom.
TEST_P(Fused, CarriesLongSumsTwiceOver) {
  constexpr std::uint32_t length = 2048;
  constexpr std::size_t degree = 40;
  std::vector<Exponent> roomy;
  for (Exponent p = 4 * length; p < 24 * length; p += length / 8) {
    if (has_headroom(GetParam(), length, p, headroom_for_sums(2 * degree + 1))) roomy.push_back(p);
  }
  ASSERT_LT(roomy.at(0), bits_to_absorb_a_carry(length) * length);
  for (const Exponent p : {prime_at_most(roomy.front()), prime_at_most(roomy.back())}) {
    const auto run = [&](Engine& engine) {
      const Reg x = loaded(engine, Residue::random(p, 1));
      Multiplicands values(4 * degree + 1);
      for (Multiplicand& each : values) each = engine.new_multiplicand();
      const Multiplicand step = engine.new_multiplicand();
      engine.prepare(step, x);
      engine.mul_each(x, Multiplicands(values.size(), step), values);
      while (values.size() > 1) {
        const Multiplicands sums(values.begin(), values.end() - 2 * degree);
        engine.correlate(sums, {values.end() - degree - 1, values.end()}, values);
        engine.carry(values = sums, x);
      }
      engine.unprepare(x, values.front());
      EXPECT_TRUE(is_sound(engine.finish())) << p;
      return engine.store(x);
    };
    EXPECT_EQ(run(*make(p, length)), run(*make_gmp_engine(p)));
  }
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
