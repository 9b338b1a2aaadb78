// Threads that work through the queues, and what each kind of failure costs them.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "queue/work_queues.hpp"
#include "run/context.hpp"

namespace lehmer {

struct Worker {
  std::string name;
  std::function<void()> open;  // throws if the worker's card is not there

  // A job that has only the CPU's part left may call `free_gpu`. The worker then takes the next.
  std::function<void(const Job&, const std::function<void()>& free_gpu)> run;

  std::size_t number = 0;  // it decides which of the numbered work files is the worker's own

  // Hears of those of the worker, rather than of an assignment.
  std::function<void(const std::exception&)> on_failure = [](const std::exception&) {};
};

enum class WhenIdle { exit, wait };

inline constexpr const char* finished_as_asked = "Finished the work in hand, as asked.";

struct WorkerRules {
  WhenIdle when_idle = WhenIdle::exit;
  std::function<bool()> is_finishing = [] { return false; };  // then no new job is taken

  // The second is not for a worker that lacks GPU memory, which the others may well be using.
  std::function<void(const TestSpec&, const std::string& cause)> on_skip = [](auto&&...) {};
  std::function<void()> on_workers_end = [] {};
};

// Returns when no work is left that this process can take, or on a request to stop. A job is asked
// to yield if its line goes, or urgent work comes. A failure is reported at once and contained. The
// first is thrown again at the end, unless one has lost a GPU or ended a worker that was to wait.
//
//   no engine for it                         the assignment is skipped, and its line stays
//   files that are missing or unusable       the same, but it is tried again now and then
//   a failed CUDA call as a test starts      the assignment may be too large for the card, so the
//                                            worker tries another; it ends if that fails as well
//   anything after `free_gpu`                the same as the first
//   anything else                            the worker ends, and another takes the assignment
void run_workers(WorkQueues& queues, std::span<const Worker> workers, const WorkerRules& rules,
                 const RunContext& context);

}  // namespace lehmer
