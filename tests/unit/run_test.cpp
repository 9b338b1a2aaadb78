// A whole run with no console, no settings and no use of the current folder.
#include <atomic>

#include "kinds/kinds.hpp"
#include "queue/assignment_run.hpp"
#include "queue/status.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::run_test {
namespace {

class Run : public testing::Test, public EventSink, public RunObserver {
 protected:
  void report(const Event& /*event*/) override {}
  void warn(const std::string& text) override { ADD_FAILURE() << text; }
  void progress(const Event& /*event*/) override {}
  void show_bar(const std::string& /*before*/, double /*fraction*/,
                const std::string& /*after*/) override {}
  void advanced(const LiveProgress& now) override { iteration = now.iteration; }
  void finished(const Result& result) override { verdicts += verdict_text(result); }

  void run(const TestSpec& test) {
    const auto controls = [] { return RunControls{{.max_batch = 50}}; };
    run_unlisted(
        {{test}, {EngineKind::gmp, {}, {}}, wishes, controls, folder / "work", folder / "results"},
        {*this, [this] { return iteration >= stop_at; }, folder.path()}, *this);
  }

  ScratchFolder folder;
  KindWishes wishes{{2, {}, "points"}};
  std::atomic<std::uint32_t> iteration = 0;
  std::atomic<std::uint32_t> stop_at = ~0U;
  std::string verdicts;
};

TEST_F(Run, StopsByItsTokenAndResumesFromItsFolder) {
  stop_at = 200;
  run(ll_test(521));
  EXPECT_EQ(verdicts, "");
  const auto status = QueueStatus::read({folder / "work"}, {}, folder.path(), [] { return 1; });
  ASSERT_EQ(status.others.size(), 1U);
  EXPECT_EQ(status.others[0].iteration, iteration);
  EXPECT_STREQ(status.others[0].state(), "paused");

  stop_at = ~0U;
  run(ll_test(521));
  EXPECT_EQ(verdicts, "M( 521 )P");
  EXPECT_EQ(recorded_results(folder / "results", ll_test(521)).size(), 1U);
  EXPECT_FALSE(exists(folder / "M521.ll.ckpt"));
}

TEST_F(Run, KeepsAProofAndItsPointsInItsFolder) {
  stop_at = 300;
  run({523, &prp_kind});
  EXPECT_EQ(files_in(folder / "points/M523.points").size(), 2U);
  EXPECT_TRUE(exists(folder / "M523.prp.plan"));

  stop_at = ~0U;
  run({523, &prp_kind});
  EXPECT_TRUE(contains(verdicts, "M523 is composite"));
  EXPECT_TRUE(exists(folder / "proof/523-2.proof"));
  EXPECT_FALSE(exists(folder / "points/M523.points"));
}

}  // namespace
}  // namespace lehmer::run_test
