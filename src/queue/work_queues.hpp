// The work files that one run serves.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "queue/other_queues.hpp"
#include "queue/work_queue.hpp"
#include "run/context.hpp"

namespace lehmer {

// Any thread may call.
class WorkQueues {
 public:
  WorkQueues(ServedFiles files, const RunContext& context)
      : files_(std::move(files)), context_(context) {}

  [[nodiscard]] const ServedFiles& files() const { return files_; }

  // As they are now, in the order in which that worker looks at them: the main file, its own among
  // the numbered ones, and then the rest.
  std::vector<WorkQueue*> for_worker(std::size_t worker) {
    auto files = files_.list();
    if (const auto numbered = files.size() - 1; numbered != 0) {
      const auto own = static_cast<std::ptrdiff_t>(worker % numbered);
      std::rotate(files.begin() + 1, files.begin() + 1 + own, files.end());
    }
    const std::scoped_lock lock(mutex_);
    std::vector<WorkQueue*> queues;
    queues.reserve(files.size());
    for (const fs::path& file : files) {
      queues.push_back(
          &queues_.try_emplace(file, file, context_.folder, warn_on(context_.events), context_.stop)
               .first->second);
    }
    return queues;
  }

 private:
  ServedFiles files_;
  const RunContext& context_;
  std::mutex mutex_;
  std::map<fs::path, WorkQueue> queues_;
};

}  // namespace lehmer
