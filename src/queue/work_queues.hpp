// The work files that one run serves, as one source of jobs.
#pragma once

#include <exception>
#include <map>
#include <string>
#include <vector>

#include "queue/other_queues.hpp"
#include "queue/work_queue.hpp"
#include "run/context.hpp"

namespace lehmer {

class WorkQueues {
 public:
  // Without a job, the rest is of all the files.
  struct Offer {
    std::optional<Job> job;
    std::size_t taken_by_others = 0;
    std::optional<fs::path> unfinished{};
    std::vector<std::string> about_skipped_lines{};
    bool has_locked_file = false;  // which was passed over
    std::exception_ptr fault{};    // the FileError of a file that could not be read
    std::string fault_text{};
  };

  WorkQueues(ServedFiles files, const RunContext& context)
      : files_(std::move(files)), context_(context) {}

  [[nodiscard]] const ServedFiles& files() const { return files_; }

  // Urgent work comes first, then the main file, the worker's own among the numbered ones, and the
  // rest. For one thread at a time. Throws Interrupted.
  Offer take(std::size_t worker, const WorkQueue::Filter& is_wanted);

 private:
  [[nodiscard]] std::vector<fs::path> in_order(std::size_t worker,
                                               const WorkQueue::Filter& is_wanted) const;
  [[nodiscard]] bool is_held_up(const fs::path& file) const;

  ServedFiles files_;
  const RunContext& context_;
  std::map<fs::path, WorkQueue> queues_;
};

}  // namespace lehmer
