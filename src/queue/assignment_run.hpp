// One line of a work file, from its claim to its removal.
#pragma once

#include "queue/work_queue.hpp"
#include "run/run.hpp"

namespace lehmer {

// The job's line overrides `plan`.
void run_assignment(WorkQueue& queue, const Job& job, TestPlan plan, const LiveSettings& settings,
                    Console& console);

}  // namespace lehmer
