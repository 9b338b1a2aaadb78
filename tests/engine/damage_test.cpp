// Damage to a GPU engine's memory never reaches a result.
#include <set>

#include "engine/engine_fixture.hpp"
#include "faults/campaign.hpp"

namespace lehmer::faults {
namespace {

using Moment = Strike::Moment;
using Verdict = Campaign::Verdict;

constexpr std::uint32_t length = 2048;
constexpr Exponent full_words = 40'009;
constexpr Target device_memory{"", DeviceMemory{}};

class Damaged : public EngineFixture {
 protected:
  // The last 12 iterations of a test, where one allocation or all of them are filled.
  static void expect_wipes_overcome(Exponent p) {
    constexpr std::uint32_t shift = 1234;
    const Residue near_end = plain_lucas_lehmer(p, p - 14).shifted(shift);
    const Trial trial{list_gpus().front(),
                      GetParam(),
                      length,
                      {.residue = near_end, .shift = shift, .iteration = p - 14, .kind = &ll_kind},
                      {.max_batch = 2}};
    const Residue expected = plain_lucas_lehmer(p, p - 2).shifted(shift_after(p, shift, 12));
    int caught = 0;
    for (const std::uint32_t fill : {0U, ~0U}) {  // all ones is a NaN
      for (const std::uint32_t iteration : {p - 8, p - 2}) {
        for (const Moment moment : {Moment::before, Moment::during, Moment::after}) {
          for (const auto pick : {largest, newest, all_of}) {
            const auto outcome = trial.run({iteration, moment, 0.5, wipe(pick, fill)});
            EXPECT_EQ(outcome.state.residue, expected);
            caught += outcome.caught_as.empty() ? 0 : 1;
          }
        }
      }
    }
    EXPECT_GE(caught, 20) << "a wiped register or table always shows";
  }

  using Allocations = std::vector<Allocation>;

  static Allocations all_of(const Allocations& all) { return all; }
  static Allocations newest(const Allocations& all) { return {all.back()}; }
  static Allocations largest(const Allocations& all) {
    return {*std::ranges::max_element(all, {}, &Allocation::size)};
  }

  static decltype(Strike::choose) wipe(Allocations (*pick)(const Allocations&),
                                       std::uint32_t fill) {
    return [=](const Allocations& all) {
      std::vector<Damage> damage;
      for (const Allocation words : pick(all)) damage.push_back({words, 0, fill});
      return damage;
    };
  }
};

// A register is the engine's last allocation, and its tag is its last word.
TEST_P(Damaged, ARegisterThatChangesAtRestFailsWhateverReadsIt) {
  const auto engine = make(full_words, length);
  const Multiplicand m = engine->new_multiplicand();
  const Reg other = engine->new_reg();
  const Reg x = engine->new_reg();
  const Allocation words = allocations().back();
  const auto damage_in = [&](const Damage& damage, auto read) {
    for (const Reg reg : {other, x}) engine->load(reg, Residue::random(full_words, 1));
    EXPECT_TRUE(is_sound(engine->finish()));
    damage_later(damage, 0, 0);
    wait_for_damage();
    read();
    return engine->finish().damage;
  };
  for (const Damage& damage : {Damage{words.subspan(77, 1), ~0U, 1}, Damage{words.last(1), ~0U, 1},
                               Damage{words.last(1), ~0U, 1U << 31}, Damage{words, 0, 0}}) {
    EXPECT_EQ(damage_in(damage, [&] { engine->store(x); }), "the stored residue");
    EXPECT_EQ(damage_in(damage, [&] { engine->square(x, 2, Step::plain()); }), "a product");
    const auto multiply_by_it = [&] {
      engine->prepare(m, x);
      engine->mul(other, m);
    };
    EXPECT_EQ(damage_in(damage, multiply_by_it), "a product");
  }
}

TEST_P(Damaged, AFlipOnTheWayToTheHostIsSeen) {
  const auto engine = make(full_words, length);
  const Residue value = Residue::random(full_words, 1);
  const Reg x = loaded(*engine, value);
  HostAim::current() = {true, HostSite::copy, {385, ~0U, 2}, 0};
  EXPECT_NE(engine->store(x), value);
  HostAim::current() = {};
  EXPECT_EQ(engine->finish().damage, "the stored residue");
  EXPECT_EQ(engine->store(x), value);
  EXPECT_TRUE(is_sound(engine->finish()));
}

TEST_P(Damaged, RandomFaultsAreHarmlessOrCaught) {
  const Campaign campaign(GetParam(), length, full_words, 4);
  std::multiset<Verdict> verdicts;
  // On a card, where a fault lands depends on timing.
  for (std::uint32_t seed = 0; seed < (verdicts.count(Verdict::caught) > 10 ? 60U : 600U); ++seed) {
    verdicts.insert(campaign.run(device_memory, seed).verdict);
  }
  EXPECT_EQ(verdicts.count(Verdict::wrong), 0U);
  EXPECT_GT(verdicts.count(Verdict::caught), 10U);
}

TEST_P(Damaged, WithoutTheExactCheckSomeAreWrong) {
  Campaign campaign(GetParam(), length, full_words, 4);
  campaign.ignore_exact_check();
  std::uint32_t seed = 0;
  while (seed < 1000 && campaign.run(device_memory, seed).verdict != Verdict::wrong) ++seed;
  EXPECT_LT(seed, 1000U);
}

TEST_P(Damaged, TheGerbiczCheckAloneCatchesThoseOfPrp) {
  Campaign campaign(GetParam(), length, full_words, 4, &prp_kind);
  campaign.ignore_exact_check();
  int by_gerbicz = 0;
  const std::uint32_t enough = is_emulated() ? 25 : 100;
  for (std::uint32_t seed = 0; seed < (by_gerbicz == 0 ? 1000U : enough); ++seed) {
    const auto outcome = campaign.run(device_memory, seed);
    EXPECT_NE(outcome.verdict, Verdict::wrong) << seed;
    by_gerbicz += outcome.caught_as == "a failed Gerbicz check" ? 1 : 0;
  }
  EXPECT_GT(by_gerbicz, 0);
}

TEST_P(Damaged, ZerosAndNansNeverReachACheckedState) {
  const Trial trial{list_gpus().front(),
                    GetParam(),
                    length,
                    cert_start(Residue::random(full_words, 1), 12, 5),
                    {.max_batch = 2}};
  const Residue expected = plain_squarings(gerbicz_of(trial.start).start, 12);
  for (const std::uint32_t fill : {0U, ~0U}) {
    for (const std::uint32_t iteration : {6, 12, 14}) {  // the last is in the check
      for (const Moment moment : {Moment::before, Moment::during, Moment::after}) {
        for (const auto pick : {largest, all_of}) {
          EXPECT_EQ(trial.run({iteration, moment, 0.5, wipe(pick, fill)}).state.unshifted(),
                    expected);
        }
      }
    }
  }
}

TEST_P(Damaged, DataThatIsZeroedAtAnyMomentOfABatchIsSeenOrOverwritten) {
  const Trial trial{list_gpus().front(),
                    GetParam(),
                    length,
                    ll_start(full_words, 5),
                    {.stop_iteration = 23, .max_batch = 2}};
  const Residue expected = trial.undamaged().state.residue;
  for (int step = 0; step < 40; ++step) {
    const Strike strike{23, Moment::during, step / 40.0, wipe(largest, 0)};
    EXPECT_EQ(trial.run(strike).state.residue, expected) << step;
  }
}

TEST_P(Damaged, ZerosAndNansNeverMakeAPrime) { expect_wipes_overcome(19'949); }

TEST_P(Damaged, ZerosAndNansNeverHideOne) { expect_wipes_overcome(19'937); }

INSTANTIATE_TEST_SUITE_P(Gpu, Damaged, testing::ValuesIn(gpu_engine_kinds), EngineFixture::name);

}  // namespace
}  // namespace lehmer::faults
