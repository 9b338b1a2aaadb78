// One piece of work, from its claim to the removal of its files.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "queue/work_queue.hpp"
#include "run/run.hpp"

namespace lehmer {

// The job's line overrides `plan`.
inline void run_assignment(const Job& job, TestPlan plan, const RunContext& context,
                           RunObserver& observer) {
  WorkQueue& queue = *job.queue;
  plan.reason_to_yield = [&] { return job.yield->reason(); };
  plan.work = job.assignment;
  plan.origin = TestPlan::Origin::queue;
  plan.audience = TestPlan::Audience::gimps;
  if (job.assignment.fft_length) plan.wished_length = job.assignment.fft_length;
  TestRun test(plan, context, observer);
  auto rest = WorkQueue::Rest::stays;
  if (test.is_recorded()) {
    context.events.notice(fmt::format("This assignment has had its result in {}{} already.",
                                      plan.results_file.string(),
                                      plan.other_results_files.size() > 1 ? " or beside it" : ""));
    test.after_result();
    if (test.ends_its_line()) rest = WorkQueue::Rest::goes;
    queue.drop(job, rest);
  } else {
    if (!test.run()) return;
    if (test.ends_its_line()) rest = WorkQueue::Rest::goes;
    test.insist_on([&] {
      WorkQueue::Completion completion(queue, job);
      test.record_result(completion.aid(), completion.rights());
      completion.remove_lines(rest);
    });
  }
  test.remove_files();
  if (rest == WorkQueue::Rest::goes && job.sequel) {
    TestPlan needless = plan;
    needless.work = *job.sequel;
    try {
      TestRun(needless, context, observer).remove_files();
    } catch (const CheckpointError& cause) {
      context.events.warn(cause.what());
    }
  }
}

// The last step of a test that crashed between the removal of its line and that of its files. A
// checkpoint stays unless it is marked as recorded and `is_unlisted`: without it, a line that has
// no AID would run again.
inline void remove_if_recorded(TestPlan plan, const RunContext& context,
                               const std::function<bool()>& is_unlisted) {
  const CheckpointStore store(context.folder, plan.work);
  const auto recorded_state = [&] {
    CheckpointLabel label;
    auto state = store.peek(&label);
    return label.is_recorded ? state : std::nullopt;
  };
  if (!recorded_state()) return;
  try {
    const auto claim = Claim::try_take({context.folder}, plan.work.exponent);
    const auto state = claim ? recorded_state() : std::nullopt;
    if (!state || !is_unlisted()) return;
    plan.work = {state->spec()};
    RunObserver nobody;
    TestRun(plan, context, nobody).remove_files();
  } catch (const Error& cause) {
    context.events.warn(cause.what());
  }
}

// For work that no file lists. The caller holds any claim that the folder allows.
inline void run_unlisted(const TestPlan& plan, const RunContext& context, RunObserver& observer) {
  TestRun test(plan, context, observer);
  if (!test.run()) return;
  test.insist_on([&] { test.record_result("", Rights::no_more_than(plan.work_file)); });
  test.remove_files();
}

}  // namespace lehmer
