#include "queue/assignment_run.hpp"

#include <fmt/core.h>

#include <utility>

namespace lehmer {

void run_assignment(WorkQueue& queue, const Job& job, TestPlan plan, const LiveSettings& settings,
                    Console& console) {
  plan.work = job.assignment;
  plan.origin = SavedTest::Origin::queue;
  plan.audience = Audience::gimps;
  if (job.assignment.fft_length) plan.wished_length = job.assignment.fft_length;
  TestRun test(std::move(plan), settings, console);
  if (test.is_recorded()) {
    console.notice(fmt::format("This assignment has had its result in {} already.",
                               settings.get().results_file.string()));
    test.after_result();
    queue.drop(job);
  } else {
    if (!test.run()) return;
    test.record_result([&](const WorkQueue::Record& record) { queue.finish(job, record); });
  }
  test.remove_files();
}

}  // namespace lehmer
