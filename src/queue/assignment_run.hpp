// One piece of work, from its claim to the removal of its files.
#pragma once

#include <fmt/core.h>

#include "queue/work_queue.hpp"
#include "run/run.hpp"

namespace lehmer {

// The job's line overrides `plan`.
inline void run_assignment(WorkQueue& queue, const Job& job, TestPlan plan,
                           const RunContext& context, RunObserver& observer) {
  plan.work = job.assignment;
  plan.origin = TestPlan::Origin::queue;
  plan.audience = TestPlan::Audience::gimps;
  if (job.assignment.fft_length) plan.wished_length = job.assignment.fft_length;
  TestRun test(plan, context, observer);
  if (test.is_recorded()) {
    context.events.notice(fmt::format("This assignment has had its result in {} already.",
                                      plan.results_file.string()));
    test.after_result();
    queue.drop(job);
  } else {
    if (!test.run()) return;
    test.insist_on([&] {
      WorkQueue::Completion completion(queue, job);
      test.record_result(completion.aid(), completion.rights());
      completion.remove_lines();
    });
  }
  test.remove_files();
}

// For work that no file lists. The caller holds any claim that the folder allows.
inline void run_unlisted(const TestPlan& plan, const RunContext& context, RunObserver& observer) {
  TestRun test(plan, context, observer);
  if (!test.run()) return;
  test.insist_on([&] { test.record_result("", Rights::no_more_than(plan.work_file)); });
  test.remove_files();
}

}  // namespace lehmer
