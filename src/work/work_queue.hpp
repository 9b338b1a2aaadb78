// The assignments of a work file, handed out one at a time to any number of threads and processes.
// The file is the only state: each call locks it and reads it afresh.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "work/locks.hpp"
#include "work/work_file.hpp"
#include "work/work_line.hpp"

namespace lehmer {

struct Job {
  Assignment assignment;
  Claim claim;
};

// Failures throw FileError or Interrupted.
class WorkQueue {
 public:
  struct Offer {
    std::optional<Job> job;
    std::size_t taken_by_others = 0;  // the lines passed on the way to it
  };

  // `folder` is where the tests keep their checkpoints.
  WorkQueue(std::filesystem::path work_file, const std::filesystem::path& folder, Warn warn);

  // The first assignment that nobody is testing, other than those in `avoided`.
  // The urgent ones come first.
  Offer take(const std::set<TestSpec>& avoided);

  // Calls `record`, which must put the result on the disk, and then removes the job's lines.
  // `record` gets the AID that the line has by now, since AutoPrimeNet may have registered it.
  void finish(const Job& job, const std::function<void(const std::string& aid)>& record);

 private:
  class Locks {
   public:
    explicit Locks(WorkQueue& queue);

   private:
    std::scoped_lock<std::mutex> one_thread_;
    FileLock file_;
    std::optional<FileLock> link_target_;
  };

  WorkFile read_with_additions();
  WorkList parse(const WorkFile& file);

  std::filesystem::path work_file_;
  std::optional<std::filesystem::path> link_target_;
  std::map<std::filesystem::path, WorkFile> absorbed_;  // deleted, but a writer may have them open
  std::vector<std::filesystem::path> claim_folders_;
  Warn warn_;
  std::mutex mutex_;
  std::set<std::string> reported_;  // by text, because line numbers change as work is removed
};

std::string remark_text(const std::filesystem::path& file, const LineRemark& remark);

}  // namespace lehmer
