// No single fault gives a wrong result, wherever it is. Only the emulator's kernels are open to
// faults in the cores; `fault_campaign` does the same on a card.
#include <map>

#include "engine/engine_fixture.hpp"
#include "faults/campaign.hpp"

namespace lehmer::faults {
namespace {

using kernels::Site;
using Verdict = Campaign::Verdict;

class ExactlyChecked : public EngineFixture {
 protected:
  static constexpr std::uint32_t length = 2048;
  static Exponent exponent() { return GetParam() == EngineKind::ntt ? 80'021 : 40'009; }
};

TEST_P(ExactlyChecked, AFaultInAnyTargetIsCaughtOrHarmless) {
  const Campaign campaign(GetParam(), length, exponent(), 2);
  for (const Target& target : targets_of(GetParam())) {
    std::map<Verdict, int> count;
    for (std::uint32_t seed = 0; seed < 200 && (seed < 16 || count[Verdict::caught] < 4); ++seed) {
      ++count[campaign.run(target, seed).verdict];
    }
    EXPECT_EQ(count[Verdict::wrong], 0) << target.name;
    EXPECT_GE(count[Verdict::caught], 4) << target.name;
  }
}

TEST_P(ExactlyChecked, WithoutTheCheckFaultsInTheCoresGiveWrongResults) {
  Campaign campaign(GetParam(), length, exponent(), 2);
  campaign.ignore_exact_check();
  for (const Target& target : targets_of(GetParam())) {
    if (target.name != "word" && target.name != "carry" && target.name != "product") continue;
    std::uint32_t seed = 0;
    while (seed < 200 && campaign.run(target, seed).verdict != Verdict::wrong) ++seed;
    EXPECT_LT(seed, 200U) << target.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, ExactlyChecked, testing::Values(EngineKind::gmp),
                         EngineFixture::name);
INSTANTIATE_TEST_SUITE_P(Gpu, ExactlyChecked, testing::ValuesIn(gpu_engine_kinds),
                         EngineFixture::name);

class CoreFault : public ExactlyChecked {
 protected:
  // Flips the lowest bit of the `victim`-th value of that site in the kernels' first thread.
  static Aim flip(Site site, std::uint32_t victim) { return {site, 0, 0, {0, ~0U, 1}, victim}; }

  const std::unique_ptr<Engine> engine = make(exponent(), length);
  const Residue start = Residue::random(exponent(), 1);
  const Reg x = loaded(*engine, start);
};

// Before the batch's first audit, in the audited iteration, and in those after it.
TEST_P(CoreFault, IsCaughtAtAnyDistanceFromAnAudit) {
  constexpr std::uint32_t count = 67;
  const auto run = [&](const Aim& aim) {
    engine->load(x, start);
    exchange_aim(aim);
    engine->square(x, count, Step::lucas_lehmer(77));
    return engine->finish();
  };
  Aim aim = flip(Site::coefficient, Aim::never);
  ASSERT_TRUE(is_sound(run(aim)));
  const std::uint32_t per_iteration = exchange_aim({}).seen / count;
  ASSERT_NE(per_iteration, 0U);
  for (const std::uint32_t iteration : {0, 30, 63, 64, 66}) {
    aim.victim = iteration * per_iteration;
    EXPECT_EQ(run(aim).damage, "a product") << iteration;
    EXPECT_TRUE(exchange_aim({}).has_struck());
  }
}

TEST_P(CoreFault, InAFactorOrItsProductIsCaught) {
  const Multiplicand m = engine->new_multiplicand();
  for (const bool in_factor : {true, false}) {
    engine->load(x, start);
    if (in_factor) exchange_aim(flip(Site::word, 0));
    engine->prepare(m, x);
    if (!in_factor) exchange_aim(flip(Site::coefficient, 0));
    engine->mul(x, m);
    EXPECT_EQ(engine->finish().damage, "a product") << in_factor;
    EXPECT_TRUE(exchange_aim({}).has_struck());
  }
}

// Every value of the one thread that moves the 2 and keeps the books.
TEST_P(CoreFault, NeverMovesTheTwoUnseen) {
  const auto run = [&](Engine& on, Reg reg) {
    on.load(reg, start);
    on.square(reg, 2, Step::lucas_lehmer(77));
    return on.store(reg);
  };
  const Residue expected = run(*engine, x);
  int wrong = 0;
  for (std::uint32_t i = 0;; ++i) {
    Aim aim = flip(Site::ledger, i / 2);
    aim.spoil.place = i % 2;
    exchange_aim(aim);
    const bool is_wrong = run(*engine, x) != expected;
    const bool was_seen = !engine->finish().is_sound();
    if (!exchange_aim({}).has_struck()) break;
    EXPECT_TRUE(was_seen || !is_wrong) << i;
    wrong += is_wrong ? 1 : 0;
  }
  EXPECT_GE(wrong, 6) << "the shift, the word and the bit, twice";
}

// The emulator drops one launch, which may be one of the check's own.
TEST_P(CoreFault, AKernelThatDoesNotRunIsCaught) {
  std::uint32_t launch = 0;
  for (;; ++launch) {
    const auto fresh = make(exponent(), length);
    const Reg y = loaded(*fresh, start);
    emulator::launches_before_a_dropped_one = launch;
    fresh->square(y, 3, Step::lucas_lehmer(77));
    if (std::exchange(emulator::launches_before_a_dropped_one, -1) >= 0) break;
    EXPECT_FALSE(fresh->finish().is_sound()) << launch;
  }
  EXPECT_GE(launch, 9U);
}

INSTANTIATE_TEST_SUITE_P(Gpu, CoreFault, testing::ValuesIn(gpu_engine_kinds), EngineFixture::name);

}  // namespace
}  // namespace lehmer::faults
