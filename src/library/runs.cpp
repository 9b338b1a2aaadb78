#include "library/runs.hpp"

#include <fmt/format.h>

#include "queue/assignment_run.hpp"
#include "queue/other_queues.hpp"
#include "run/memory_run.hpp"

namespace lehmer::library {
namespace {

// Tells the caller how its test is going.
class Observer final : public RunObserver {
 public:
  explicit Observer(const Call& call) : call_(call) {}

  void started(const TestState& state, const Engine& engine, const Gpu* gpu) override {
    advanced({state.spec(), state.iteration});
    call_->notice(fmt::format("M{} runs on {}, with the {} engine, from iteration {}.",
                              state.exponent(), device_name(gpu), engine.name(), state.iteration));
  }

  void advanced(const LiveProgress& now) override {
    call_->advance_to(1.0 * now.iteration / std::max(now.spec.last_iteration(), 1U));
  }

  void rolled_back(const Rollback& rollback) override {
    call_->warn(fmt::format("{} by iteration {}; going back to iteration {}", rollback.cause,
                            rollback.failed_by_iteration, rollback.back_to_iteration));
  }

  // A stop may come between the two, while the proof is built.
  void finished(const Result& result) override { finished_ = result; }
  void recorded() override { recorded_result = finished_; }

  std::optional<Result> recorded_result;

 private:
  const Call& call_;
  std::optional<Result> finished_;
};

}  // namespace

std::optional<Result> run_in_memory(const TestPlan& plan, const Call& call) {
  Observer observer(call);
  return MemoryRun(plan, call.context(), observer).run();
}

std::optional<Result> run_in_folder(TestPlan plan, const fs::path& folder, const Call& call) {
  const RunContext context = call.context(folder);
  static_cast<void>(context.make_factory(plan.request));  // a missing GPU comes before any file
  const auto claim = Claim::try_take({folder}, plan.work.exponent);
  if (!claim) {
    throw FileError(
        fmt::format("M{} is being tested in {} already", plan.work.exponent, folder.string()));
  }
  plan.work_file = folder / "worktodo.txt";
  plan.results_file = folder / "results.txt";
  plan.audience = TestPlan::Audience::user;
  // An assignment's checkpoints must outlast this test.
  if (const auto listing = find_listing(plan.work, plan.work_file, folder)) {
    plan.related_line = listing->line;
  }
  Observer observer(call);
  run_unlisted(plan, context, observer);
  return observer.recorded_result;
}

}  // namespace lehmer::library
