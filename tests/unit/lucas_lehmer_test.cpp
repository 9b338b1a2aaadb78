#include "drivers/lucas_lehmer.hpp"

#include <cmath>
#include <vector>

#include "drivers/batch_sizer.hpp"
#include "support/faulty_engine.hpp"
#include "support/helpers.hpp"

namespace lehmer {
namespace {

constexpr Exponent p = 523;
using Numbers = std::vector<std::uint32_t>;

// Checks that nothing wrong is ever reported or saved.
class Driver : public testing::Test, public LlHost {
 protected:
  std::shared_ptr<const LlState> run(LlState state = LlState::start(p, 99)) {
    return run_lucas_lehmer(std::move(state), settings, *this);
  }

  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override {
    lengths.push_back(std::max(min_fft_length, 3200U));
    return std::make_unique<FaultyEngine>(p, lengths.back(), [this](std::uint32_t count) {
      const bool hit = position < fault_iteration && fault_iteration <= position + count;
      return hit && faults_left-- > 0 ? fault_round_off : 0.25F;
    });
  }
  bool stop_requested() override { return position >= stop_at; }
  void save(std::shared_ptr<const LlState> state) override {
    EXPECT_EQ(state->residue, plain_lucas_lehmer(p, state->iteration).shifted(state->shift));
    saves.push_back(state->iteration);
    last_saved = std::move(state);
  }
  void on_start(const LlState& state, const Engine& /*engine*/) override {
    position = state.iteration;
  }
  void on_batch(std::uint32_t iteration, double /*seconds*/) override { position = iteration; }
  void on_report(const LlReport& report) override {
    EXPECT_EQ(report.res64, plain_lucas_lehmer(p, report.iteration).res64());
    EXPECT_EQ(report.round_off.max, 0.25F);
    reports.push_back(report.iteration);
  }
  void on_rollback(const LlRollback& rollback) override {
    rollbacks.push_back(rollback.back_to_iteration);
  }

  LlSettings settings{.report_interval = 150, .checkpoint_interval = 200};
  std::uint32_t stop_at = p;
  std::uint32_t fault_iteration = 250;
  int faults_left = 0;
  float fault_round_off = 0.45F;

  std::uint32_t position = 0;
  Numbers lengths, saves, reports, rollbacks;
  std::shared_ptr<const LlState> last_saved;
};

TEST_F(Driver, ReportsAndSavesAtItsIntervals) {
  const auto state = run();
  EXPECT_TRUE(state->finished());
  EXPECT_EQ(state->shift, shift_after(p, 99, p - 2));
  EXPECT_EQ(reports, (Numbers{150, 300, 450}));
  EXPECT_EQ(saves, (Numbers{200, 400, 521}));
  EXPECT_EQ(state->errors, ErrorCounts{});
}

TEST_F(Driver, SavesByTheClockToo) {
  settings.max_seconds_unsaved = 0;
  run();
  EXPECT_EQ(saves.front(), 1U);
}

TEST_F(Driver, StopsAtAnIterationAndGoesOnFromThere) {
  settings.stop_iteration = 333;
  const auto half = run();
  EXPECT_EQ(half->iteration, 333U);
  settings.stop_iteration = 100'000;
  EXPECT_GT(run(*half)->seconds, half->seconds);
  EXPECT_EQ(saves, (Numbers{200, 333, 400, 521}));
}

TEST_F(Driver, SavesWhenAskedToStop) {
  stop_at = 150;
  EXPECT_EQ(run()->iteration, 150U);
  EXPECT_EQ(saves, Numbers{150});
}

TEST_F(Driver, TriesAgainAfterOneError) {
  faults_left = 1;
  fault_round_off = NAN;
  EXPECT_EQ(run()->errors, (ErrorCounts{.round_off = 1, .repeatable = 0}));
  EXPECT_EQ(rollbacks, Numbers{200});
  EXPECT_EQ(lengths, (Numbers{3200, 3200}));
}

TEST_F(Driver, MovesToALongerFftIfTheErrorRepeats) {
  faults_left = 2;
  const auto state = run();
  EXPECT_TRUE(state->finished());
  EXPECT_EQ(lengths, (Numbers{3200, 3200, 3300}));
  EXPECT_EQ(state->min_fft_length, 3300U);
  EXPECT_EQ(state->errors, (ErrorCounts{.round_off = 2, .repeatable = 1}));
}

TEST_F(Driver, ChecksTheLastIterationToo) {
  fault_iteration = p - 2;
  faults_left = 1;
  EXPECT_TRUE(run()->finished());
  EXPECT_EQ(rollbacks, Numbers{400});
}

TEST_F(Driver, GivesUpWhenLongerFftsFailToo) {
  faults_left = 100;
  EXPECT_THROW(run(), ArithmeticError);
  EXPECT_EQ(lengths, (Numbers{3200, 3200, 3300, 3403}));
  EXPECT_EQ(last_saved->iteration, 200U);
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
}  // namespace lehmer
