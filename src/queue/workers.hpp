// Threads that work through one queue, and what each kind of failure costs them.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "queue/work_queue.hpp"
#include "run/context.hpp"

namespace lehmer {

struct Worker {
  std::string name;
  std::function<void()> open;  // throws if the worker's card is not there

  // A job that has only the CPU's part left may call `free_gpu`. The worker then takes the next.
  std::function<void(const Job&, const std::function<void()>& free_gpu)> run;
};

enum class WhenIdle { exit, wait };

// Returns when no work is left that this process can take, or on a request to stop. A failure is
// reported at once and contained; the first, or a DeviceLost, is thrown again at the end.
//
//   no engine for it                         the assignment is skipped, and its line stays
//   files that are missing or unusable       the same, but it is tried again now and then
//   a failed CUDA call as a test starts      the assignment may be too large for the card, so the
//                                            worker tries another; it ends if that fails as well
//   anything after `free_gpu`                the same as the first
//   anything else                            the worker ends, and another takes the assignment
void run_workers(WorkQueue& queue, std::span<const Worker> workers, WhenIdle when_idle,
                 const RunContext& context);

}  // namespace lehmer
