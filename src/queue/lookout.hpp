// Watches the work files while a job runs, for a reason to stop it. It takes no lock, since
// AutoPrimeNet may hold one for minutes.
#pragma once

#include <algorithm>
#include <utility>

#include "queue/work_queues.hpp"

namespace lehmer {

class Lookout {
 public:
  Lookout(const Job& job, WorkQueues& queues, fs::path folder)
      : work_(job.assignment),
        file_(job.queue->work_file()),
        queues_(queues),
        folder_(std::move(folder)) {}

  [[nodiscard]] Exponent exponent() const { return work_.exponent; }
  [[nodiscard]] const fs::path& file() const { return file_; }

  // Each must be seen twice in a row. An editor empties a file before it writes it, and a worker
  // that is idle will have taken the urgent line by the second look.
  struct Sights {
    bool is_removed;
    bool has_urgent_work;  // which `is_worth_a_stop`, and nobody has taken
  };

  Sights look(const WorkQueue::Filter& is_worth_a_stop) {
    const auto is_waiting = [&](const Assignment& line) {
      return line.kind->is_urgent && !Claim::is_taken(folder_, line.exponent) &&
             is_worth_a_stop(line);
    };
    const auto is_own = [&](const Assignment& line) { return line.same_work_as(work_); };
    Sights now{};
    auto files = queues_.files().list();
    if (std::ranges::count(files, file_) == 0) files.push_back(file_);
    for (const fs::path& file : files) {
      const auto lines = assignments_in(file);
      if (!lines) continue;
      if (file == file_) now.is_removed = std::ranges::none_of(*lines, is_own);
      now.has_urgent_work |= !work_.kind->is_urgent && std::ranges::any_of(*lines, is_waiting);
    }
    const Sights before = std::exchange(last_, now);
    return {now.is_removed && before.is_removed, now.has_urgent_work && before.has_urgent_work};
  }

 private:
  Assignment work_;
  fs::path file_;
  WorkQueues& queues_;
  fs::path folder_;
  Sights last_{};
};

}  // namespace lehmer
