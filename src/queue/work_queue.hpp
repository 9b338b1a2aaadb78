// The assignments of a work file, handed out one at a time to any number of threads and processes.
// The file is the only state: each call locks it and reads it afresh.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file_lock.hpp"
#include "queue/intake.hpp"
#include "queue/work_line.hpp"

namespace lehmer {

struct Job {
  Assignment assignment;
  Claim claim;
  std::set<std::string> other_aids;  // of the other assignments of the same work, when it was taken
  bool is_retry = false;             // of one that was skipped
};

// Failures throw FileError or Interrupted.
class WorkQueue {
 public:
  struct Offer {
    std::optional<Job> job;
    std::size_t taken_by_others = 0;  // the lines passed on the way to it
    SkippedLines skipped{};
    std::optional<std::filesystem::path> unfinished{};  // a file whose writer is in mid-line
  };
  using Filter = std::function<bool(const Assignment&)>;
  using Record = std::function<void(const std::string& aid, const Rights& if_new)>;

  // `folder` is where the tests keep their checkpoints.
  WorkQueue(std::filesystem::path work_file, const std::filesystem::path& folder, Warn warn);

  [[nodiscard]] const std::filesystem::path& work_file() const { return work_file_; }

  // The first assignment that nobody is testing, of those that any filter wants. The urgent ones
  // come first.
  Offer take(const Filter& is_wanted = {});

  // Calls `record`, which must put the result on the disk, and then removes the job's lines.
  // `record` gets the AID that the line has by now, since AutoPrimeNet may have registered it.
  void finish(const Job& job, const Record& record);

  // Removes the lines of a job that has its result already.
  void drop(const Job& job);

 private:
  class Locks {
   public:
    explicit Locks(WorkQueue& queue);

   private:
    std::scoped_lock<std::mutex> one_thread_;
    FileLock file_;
    std::optional<FileLock> link_target_;
  };

  void take_in_if_possible(WorkFile& file);
  void remove_lines(WorkFile& file, const Assignment& done);
  void warn_once(const std::string& text);
  WorkList parse(const WorkFile& file);

  std::filesystem::path work_file_;
  std::optional<std::filesystem::path> link_target_;
  std::vector<std::filesystem::path> claim_folders_;
  Warn warn_;
  Intake intake_{work_file_, [this](const std::string& text) { warn_once(text); }};
  std::mutex mutex_;
  std::set<std::string> reported_;  // by text, because line numbers change as work is removed
};

std::string remark_text(const std::filesystem::path& file, const LineRemark& remark);

}  // namespace lehmer
