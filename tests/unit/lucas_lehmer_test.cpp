// The driver when nothing goes wrong.
#include "engine/gmp/gmp_engine.hpp"
#include "run/batch_sizer.hpp"
#include "support/driver_fixture.hpp"

namespace lehmer::lucas_lehmer_test {
namespace {

TEST_F(Driver, ReportsAndSavesAtItsIntervals) {
  const auto [state, is_result] = run();
  EXPECT_TRUE(is_result);
  EXPECT_EQ(state->shift, shift_after(p, 99, p - 2));
  EXPECT_EQ(saves, (Numbers{200, 400, 521}));
  EXPECT_EQ(wrong_saves, 0);
  EXPECT_EQ(state->errors, ErrorCounts{});
  ASSERT_EQ(reports.size(), 3U);
  EXPECT_EQ(reports[2].iteration, 450U);
  EXPECT_EQ(reports[2].res64, plain_lucas_lehmer(p, 450).res64());
  EXPECT_EQ(reports[2].round_off, 0.25F);
}

TEST_F(Driver, SavesByTheClockToo) {
  settings.max_seconds_unsaved = 0;
  run();
  EXPECT_EQ(saves.front(), 1U);
}

TEST(DefaultSettings, SaveByTheClockAlone) {
  struct Host : QuietHost {
    std::unique_ptr<Engine> make_engine(std::uint32_t /*min_fft_length*/) override {
      return make_gmp_engine(p);
    }
    void save(std::shared_ptr<const TestState> state) override {
      saves.push_back(state->iteration);
    }

    Exponent p = 100'043;
    Numbers saves;
  } host;
  TestState state = true_state(host.p, 30);
  state.iteration = 99'990;  // the Jacobi check cannot tell
  run_lucas_lehmer(state, {.stop_iteration = 100'010}, host);
  EXPECT_EQ(host.saves, Numbers{100'010});
}

TEST_F(Driver, StopsAtAnIterationAndGoesOnFromThere) {
  settings.stop_iteration = 333;
  const auto [half, is_result] = run();
  EXPECT_FALSE(is_result);
  EXPECT_EQ(half->iteration, 333U);
  settings.stop_iteration = 100'000;
  EXPECT_GT(run(*half).state->seconds, half->seconds);
  EXPECT_EQ(saves, (Numbers{200, 333, 400, 521}));
  EXPECT_EQ(verified, (Numbers{333, 521})) << "on resume and at the end";
}

TEST_F(Driver, SavesWhenAskedToStop) {
  stop_at = 150;
  EXPECT_EQ(run().state->iteration, 150U);
  EXPECT_EQ(saves, Numbers{150});
}

TEST_F(Driver, ChecksJacobiAtIntervals) {
  settings.seconds_between_checks = 0;
  run();
  EXPECT_EQ(verified.front(), 200U);
  EXPECT_EQ(verified.back(), 521U);
}

TEST_F(Driver, KeepsTheEvidenceOfAPrimeAlone) {
  run();
  EXPECT_EQ(evidence, Numbers{});
  p = 521;
  EXPECT_TRUE(proves_prime(*run().state));
  EXPECT_EQ(evidence, (Numbers{400, 518}));
}

TEST_F(Driver, ParanoidGivesTheSameStates) {
  settings.paranoid = true;
  EXPECT_EQ(run().state->residue, true_state(p, p - 2).residue);
  EXPECT_EQ(rollbacks, Numbers{});
}

TEST(BatchSizes, SettleOnTheTargetTime) {
  BatchSizer sizer;
  for (int i = 0; i < 20; ++i) sizer.record(sizer.next(), sizer.next() * 1e-4);
  EXPECT_NEAR(sizer.next(), 2000, 1);
  sizer.record(3, 0.01);
  EXPECT_NEAR(sizer.next(), 2000, 1);
  sizer.record(1000, 10);
  EXPECT_EQ(sizer.next(), 20U);
  sizer.record(20, 100);
  EXPECT_EQ(sizer.next(), 1U);
}

}  // namespace
}  // namespace lehmer::lucas_lehmer_test
