// The assignments of a work file, handed out one at a time to any number of threads and processes.
// The file is the only state: each call locks it and reads it afresh.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "math/exponent.hpp"
#include "queue/intake.hpp"
#include "queue/work_line.hpp"

namespace lehmer {

// The sole right to test an exponent in some folders: byte p of each one's lehmer.lock.
class Claim {
 public:
  // Nothing if a live process or thread has it. Throws FileError.
  static std::optional<Claim> try_take(const std::vector<fs::path>& folders, Exponent exponent) {
    Claim claim;
    for (const fs::path& folder : folders) {
      claim.locks_.push_back(platform::try_lock_byte(folder / anchor_name, exponent));
      if (!claim.locks_.back()) return std::nullopt;
    }
    return claim;
  }

  static bool is_taken(const fs::path& folder, Exponent exponent) {
    return platform::is_byte_locked(folder / anchor_name, exponent);
  }

 private:
  std::vector<std::unique_ptr<platform::ByteLock>> locks_;
};

class WorkQueue;

// One thread's word to another that a job should stop, and why.
class YieldRequest {
 public:
  void make(std::string reason) {
    const std::scoped_lock lock(mutex_);
    reason_ = std::move(reason);
  }

  // Empty until then.
  [[nodiscard]] std::string reason() const {
    const std::scoped_lock lock(mutex_);
    return reason_;
  }

 private:
  mutable std::mutex mutex_;
  std::string reason_;
};

struct Job {
  WorkQueue* queue;
  Assignment assignment;
  Claim claim;
  std::set<std::string> other_aids;  // of the other assignments of the same work, when it was taken
  std::optional<Assignment> sequel{};  // if this is the prelude of a line: the line's own work
  bool is_retry = false;               // of one that was skipped
  std::shared_ptr<YieldRequest> yield = std::make_shared<YieldRequest>();
};

// Failures throw FileError or Interrupted.
class WorkQueue {
 public:
  struct Offer {
    std::optional<Job> job;
    std::size_t taken_by_others = 0;  // the lines passed on the way to it
    SkippedLines skipped{};
    std::optional<fs::path> unfinished{};  // a file whose writer is in mid-line
  };
  using Filter = std::function<bool(const Assignment&)>;
  class Completion;

  // `folder` is where the tests keep their checkpoints.
  WorkQueue(fs::path work_file, const fs::path& folder, Warn warn, StopToken stop);

  [[nodiscard]] const fs::path& work_file() const { return work_file_; }

  // The first assignment that nobody is testing, of those that any filter wants. The urgent ones
  // come first.
  enum class Preludes { first, left_out };
  Offer take(const Filter& is_wanted = {}, Preludes preludes = Preludes::first);

  // What becomes of a line whose prelude is done.
  enum class Rest { stays, goes };

  // Removes the lines of a job that has its result already.
  void drop(const Job& job, Rest rest = Rest::stays);

 private:
  class Locks {
   public:
    explicit Locks(WorkQueue& queue)
        : one_thread_(queue.mutex_), file_(queue.work_file_, queue.warn_, queue.stop_) {}

   private:
    std::scoped_lock<std::mutex> one_thread_;
    WorkFileLock file_;
  };

  void take_in_if_possible(WorkFile& file);
  void remove_lines(WorkFile& file, const Assignment& done, Rest line_rest);
  void warn_once(const std::string& text);
  WorkList parse(const WorkFile& file);

  fs::path work_file_;
  std::vector<fs::path> claim_folders_;
  Warn warn_;
  StopToken stop_;
  Intake intake_{work_file_, [this](const std::string& text) { warn_once(text); }, stop_};
  std::mutex mutex_;
  std::set<std::string> reported_;  // by text, because line numbers change as work is removed
};

// The end of a job, under the file's locks: its result goes to the disk, and then its lines go.
class WorkQueue::Completion {
 public:
  Completion(WorkQueue& queue, const Job& job);

  // The AID that the line has by now, since AutoPrimeNet may have registered it.
  [[nodiscard]] const std::string& aid() const {
    return listed_.aid.empty() ? job_.assignment.aid : listed_.aid;
  }

  // For a results file that is new.
  [[nodiscard]] Rights rights() const { return queue_.intake_.rights(); }

  void remove_lines(Rest rest = Rest::stays) { queue_.remove_lines(file_, listed_, rest); }

 private:
  WorkQueue& queue_;
  const Job& job_;
  Locks locks_{queue_};
  WorkFile file_{queue_.work_file_};
  Assignment listed_{};
};

std::string remark_text(const fs::path& file, const LineRemark& remark);

}  // namespace lehmer
