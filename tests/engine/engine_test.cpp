// The equations of engine.hpp, for every engine, against GMP's general arithmetic.
#include <vector>

#include "engine/engine_fixture.hpp"

namespace lehmer {
namespace {

class EveryEngine : public EngineFixture {
 protected:
  void SetUp() override {
    EngineFixture::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    const auto row = length_from(1024);
    p = row.max_exponent;
    engine = make(p, row.fft_length);
  }

  void TearDown() override {
    if (engine) {
      EXPECT_TRUE(is_sound(engine->finish()));
    }
  }

  [[nodiscard]] Residue reduced(const mpz_class& value) const {
    return {p, (value % mersenne(p) + mersenne(p)) % mersenne(p)};
  }

  [[nodiscard]] std::vector<Residue> patterns() const {
    const mpz_class one = 1;
    return {{p, 0},
            {p, 1},
            {p, 2},
            {p, mersenne(p) - 1},
            {p, one << (p - 1)},
            {p, mersenne(p - 1)},
            {p, mersenne(p / 2) << (p / 3)},
            {p, mersenne(p) - (one << (p / 2))},
            Residue::random(p, 1)};
  }

  Exponent p = 0;
  std::unique_ptr<Engine> engine;
};

TEST_P(EveryEngine, StartsAtZeroAndKeepsRegistersApart) {
  const Reg x = loaded(*engine, Residue::random(p, 1));
  const Reg y = engine->new_reg();
  EXPECT_TRUE(engine->store(y).is_zero());
  EXPECT_FALSE(engine->equal(x, y));
  engine->copy(y, x);
  engine->copy(y, y);
  EXPECT_TRUE(engine->equal(x, y));
  engine->mul(x, engine->new_multiplicand());
  EXPECT_TRUE(engine->store(x).is_zero());
  EXPECT_EQ(engine->store(y), Residue::random(p, 1));
}

TEST_P(EveryEngine, StoresAndSquaresPatterns) {
  const Reg x = engine->new_reg();
  for (const Residue& value : patterns()) {
    engine->load(x, value);
    EXPECT_EQ(engine->store(x), value);
    engine->square(x, 1, Step::plain());
    EXPECT_EQ(engine->store(x), reduced(value.value() * value.value()));
  }
}

TEST_P(EveryEngine, Res64IsThatOfTheUnshiftedResidue) {
  const Reg x = engine->new_reg();
  for (const Residue& value : patterns()) {
    for (const std::uint32_t shift : {0U, 1U, 17U, p / 3, p - 64, p - 20, p - 1}) {
      engine->load(x, value.shifted(shift));
      EXPECT_EQ(engine->res64(x, shift), mpz_getlimbn(value.value().get_mpz_t(), 0)) << shift;
    }
  }
}

TEST_P(EveryEngine, MultipliesByAPreparedFactorManyTimes) {
  const Residue factor = Residue::random(p, 2);
  const Multiplicand m = engine->new_multiplicand();
  const Reg x = loaded(*engine, factor);
  engine->prepare(m, x);
  EXPECT_EQ(engine->store(x), factor);
  engine->square(x, 1, Step::lucas_lehmer(5));  // must leave no subtraction behind
  for (const Residue& value : patterns()) {
    engine->load(x, value);
    engine->mul(x, m);
    EXPECT_EQ(engine->store(x), reduced(value.value() * factor.value()));
  }
}

TEST_P(EveryEngine, Subtracts) {
  const Reg x = loaded(*engine, {p, 5});
  engine->sub(x, loaded(*engine, {p, 7}));
  EXPECT_EQ(engine->store(x).value(), mersenne(p) - 2);
}

TEST_P(EveryEngine, AddsAndSubtractsPatterns) {
  const Reg x = engine->new_reg();
  for (const Residue& right : patterns()) {
    const Reg y = loaded(*engine, right);
    for (const Residue& left : patterns()) {
      engine->load(x, left);
      engine->add(x, y);
      EXPECT_EQ(engine->store(x), reduced(left.value() + right.value()));
      engine->sub(x, y);
      engine->sub(x, y);
      EXPECT_EQ(engine->store(x), reduced(left.value() - right.value()));
    }
    engine->release_reg(y);
  }
}

TEST_P(EveryEngine, WordsStaySmallThroughManySums) {
  const Residue value = Residue::random(p, 4);
  const Reg x = loaded(*engine, value);
  for (int i = 0; i < 70; ++i) engine->add(x, x);
  engine->square(x, 1, Step::plain());
  EXPECT_EQ(engine->store(x), reduced(value.value() * value.value() << 140));
}

TEST_P(EveryEngine, RaisesThreeByTheBitsOfAPower) {
  const mpz_class power = Residue::random(211, 5).value();
  std::vector<bool> bits;
  for (unsigned bit = 211; bit-- > 0;) bits.push_back(mpz_tstbit(power.get_mpz_t(), bit) != 0);
  const Reg x = loaded(*engine, {p, 1});
  engine->square_and_triple(x, {bits.begin(), bits.begin() + 70});
  engine->square_and_triple(x, {});
  engine->square_and_triple(x, {bits.begin() + 70, bits.end()});
  engine->square(x, 2, Step::plain());
  mpz_class expected = 3;
  mpz_powm(expected.get_mpz_t(), expected.get_mpz_t(), mpz_class(4 * power).get_mpz_t(),
           mersenne(p).get_mpz_t());
  EXPECT_EQ(engine->store(x).value(), expected);
}

// More products than lie between two audits. Each value goes where the factor before it was.
TEST_P(EveryEngine, MultipliesByEachAndKeepsWhatWentBefore) {
  constexpr std::size_t count = 70;
  const Residue start = Residue::random(p, 1);
  const Residue step = Residue::random(p, 2);
  Multiplicands places(count + 1);
  for (Multiplicand& each : places) each = engine->new_multiplicand();
  const Multiplicands powers(places.begin() + 1, places.end());
  const Multiplicands products(places.begin(), places.end() - 1);
  const Reg power = loaded(*engine, step);
  const Reg x = loaded(*engine, start);
  engine->prepare(places.front(), power);
  engine->mul_each(power, Multiplicands(count, places.front()), powers);
  engine->mul_each(x, powers, products);
  engine->mul_each(x, {}, {});
  const auto after = [&](unsigned long factors) {
    mpz_class value;
    mpz_powm_ui(value.get_mpz_t(), step.value().get_mpz_t(), factors * (factors + 1) / 2,
                mersenne(p).get_mpz_t());
    return reduced(start.value() * value);
  };
  EXPECT_EQ(engine->store(x), after(count));
  engine->load(x, {p, 1});
  engine->mul_each(x, {products[0], products[64], products[69]}, {});
  EXPECT_EQ(engine->store(x), reduced(after(0).value() * after(64).value() * after(69).value()));
}

// The sizes give whole and broken tiles, and more sums than a block takes in one round.
TEST_P(EveryEngine, CorrelatesInPlace) {
  const auto [length, limit] = length_from(1024);
  p = prime_at_most(limit - 2 * length);
  engine = make(p, length);
  const Reg x = engine->new_reg();
  std::vector<mpz_class> values;
  Multiplicands distinct;
  for (std::uint32_t seed = 0; seed < 11; ++seed) {
    values.push_back(Residue::random(p, seed).value());
    engine->load(x, {p, values.back()});
    engine->prepare(distinct.emplace_back(engine->new_multiplicand()), x);
  }
  const auto cycle = [&](std::size_t count, std::size_t step) {
    Multiplicands list;
    for (std::size_t i = 0; i < count; ++i) list.push_back(distinct[(i * step + 1) % 11]);
    return list;
  };
  const auto expect_sum = [&](Multiplicand sum, std::size_t n, std::size_t m) {
    mpz_class expected;
    for (std::size_t k = 0; k <= 2 * n; ++k) {
      expected += values[(3 * (k < n ? n - k : k - n) + 1) % 11] * values[(m + k + 1) % 11];
    }
    engine->unprepare(x, sum);
    EXPECT_EQ(engine->store(x), reduced(expected))
        << "sum " << m << " of " << 2 * n + 1 << " terms";
  };
  const Multiplicand spare = engine->new_multiplicand();
  for (const auto& [n, count] : {std::pair{0U, 1U}, {1U, 8U}, {9U, 3U}, {2U, 460U}}) {
    Multiplicands sums(count, spare);
    sums.front() = engine->new_multiplicand();
    sums.back() = engine->new_multiplicand();
    engine->correlate(sums, cycle(n + 1, 3), cycle(count + 2 * n, 1));
    expect_sum(sums.front(), n, 0);
    expect_sum(sums.back(), n, count - 1);
  }
  const Multiplicands series = cycle(9, 1);
  engine->correlate({series.begin(), series.begin() + 5}, cycle(3, 3), series);
  for (std::size_t m = 0; m < 5; ++m) expect_sum(series[m], 2, m);
  EXPECT_THROW(engine->correlate({spare}, cycle(2, 1), cycle(2, 1)), std::invalid_argument);
}

TEST_P(EveryEngine, ReleasesWhatItHolds) {
  const Room room = engine->room();
  EXPECT_GE(8 * room.reg_bytes, p);
  EXPECT_GT(room.free_bytes, 100 * room.multiplicand_bytes);
  const Reg x = engine->new_reg();
  const Reg kept = loaded(*engine, {p, 7});
  const Multiplicand m = engine->new_multiplicand();
  engine->release_reg(x);
  engine->release_multiplicand(m);
  EXPECT_THROW(engine->store(x), std::bad_optional_access);
  EXPECT_THROW(engine->mul(kept, m), std::bad_optional_access);
  EXPECT_EQ(engine->store(kept).value(), 7);
}

// The counts leave every kind of remainder to an engine that replays blocks of iterations.
TEST_P(EveryEngine, RunsBatchesOfAnySize) {
  std::uint32_t shift = p / 7;
  const Reg x = loaded(*engine, Residue(p, 4).shifted(shift));
  std::uint32_t done = 0;
  // The ntt engine is slow to emulate, and has the fused one's blocks.
  const std::uint32_t most = is_emulated() && GetParam() == EngineKind::ntt ? 331 : 4739;
  for (const std::uint32_t count : {0U, 1U, 2U, 3U, 20U, most}) {
    engine->square(x, count, Step::lucas_lehmer(shift));
    shift = shift_after(p, shift, count);
    done += count;
    ASSERT_EQ(engine->store(x), plain_lucas_lehmer(p, done).shifted(shift)) << count;
  }
}

TEST_P(EveryEngine, SubtractsTwoAtAnyBit) {
  const Residue value = Residue::random(p, 3);
  const Residue expected = reduced(value.value() * value.value() - 2);
  const Reg x = engine->new_reg();
  // The 2 lands on bit 2 shift + 1: the first and last bits, and some around the first words' ends.
  for (const std::uint32_t shift : {0U, p / 2, p / 2 + 1, p - 1, 8U, 9U, 10U, 11U, 41U, p / 4}) {
    engine->load(x, value.shifted(shift));
    engine->square(x, 1, Step::lucas_lehmer(shift));
    EXPECT_EQ(engine->store(x), expected.shifted(2 * shift)) << shift;
  }
}

TEST_P(EveryEngine, TheLastStepOfAPrimeEndsInZero) {
  const mpz_class root_of_two = mpz_class(1) << ((p + 1) / 2);
  const Reg x = engine->new_reg();
  for (const Residue& root : {Residue(p, root_of_two), Residue(p, -root_of_two)}) {
    for (const std::uint32_t shift : {0U, p / 3}) {
      engine->load(x, root.shifted(shift));
      engine->square(x, 1, Step::lucas_lehmer(shift));
      EXPECT_TRUE(engine->store(x).is_zero());
      EXPECT_EQ(engine->res64(x, shift_after(p, shift, 1)), 0U);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, EveryEngine, testing::Values(EngineKind::gmp), EngineFixture::name);
INSTANTIATE_TEST_SUITE_P(Gpu, EveryEngine, testing::ValuesIn(gpu_engine_kinds),
                         EngineFixture::name);

using ShortLengths = EngineFixture;

TEST_P(ShortLengths, AgreeWithGmpAtTheirLimits) {
  for (const auto& row : length_limits(GetParam()).rows()) {
    if (row.fft_length > 21 * 1024) break;
    expect_exact_steps(Residue::random(prime_at_most(row.max_exponent), 1), row.fft_length, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, ShortLengths, testing::ValuesIn(gpu_engine_kinds),
                         EngineFixture::name);

}  // namespace
}  // namespace lehmer
