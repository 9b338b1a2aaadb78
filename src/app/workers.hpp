// Threads that work through one queue, and what each kind of failure costs them.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "app/console.hpp"
#include "work/work_queue.hpp"

namespace lehmer {

struct Worker {
  std::string name;
  std::function<void()> open;  // throws if the worker's card is not there
  std::function<void(const Job&)> run;
};

enum class WhenIdle { exit, wait };

// Returns when no work is left that this process can take, or on a request to stop. A failure is
// reported at once and contained; the first is thrown again at the end.
//
//   unusable checkpoints, no engine for it   the assignment is skipped, and its line stays
//   a failed CUDA call                       the assignment may be too large for the card, so the
//                                            worker tries another; it ends if that fails as well
//   anything else                            the worker ends, and another takes the assignment
void run_workers(WorkQueue& queue, std::span<const Worker> workers, WhenIdle when_idle,
                 Console& console);

}  // namespace lehmer
