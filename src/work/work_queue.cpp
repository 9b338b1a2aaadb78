#include "work/work_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"

namespace lehmer {

namespace fs = std::filesystem;

std::string remark_text(const fs::path& file, const LineRemark& remark) {
  return fmt::format("{}, line {}: {}", file.string(), remark.number, remark.text);
}

WorkQueue::WorkQueue(fs::path work_file, const fs::path& folder, Warn warn)
    : work_file_(std::move(work_file)), claim_folders_{folder}, warn_(std::move(warn)) {
  // Processes in other folders may work from the same file, or from other links to it.
  if (is_symlink(work_file_)) link_target_ = weakly_canonical(work_file_);
  for (const fs::path& file : {work_file_, link_target_.value_or(work_file_)}) {
    const bool known = std::ranges::any_of(claim_folders_, [&](const fs::path& other) {
      std::error_code absent;
      return equivalent(other, folder_of(file), absent);
    });
    if (!known) claim_folders_.push_back(folder_of(file));
  }
}

WorkQueue::Locks::Locks(WorkQueue& queue)
    : one_thread_(queue.mutex_), file_(queue.work_file_, queue.warn_) {
  if (queue.link_target_) link_target_.emplace(*queue.link_target_, queue.warn_);
}

// Claims are taken under the file's lock, and a job's lines go before its claim does. So whoever
// sees a line and gets its claim has an assignment that is not finished.
WorkQueue::Offer WorkQueue::take(const std::set<TestSpec>& avoided) {
  const Locks locks(*this);
  Offer offer;
  auto lines = parse(read_with_additions()).lines;
  std::stable_partition(lines.begin(), lines.end(),
                        [](const WorkLine& line) { return line.assignment.is_urgent(); });
  for (WorkLine& line : lines) {
    if (avoided.contains(line.assignment)) continue;
    if (auto claim = Claim::try_take(claim_folders_, line.assignment.exponent)) {
      offer.job = {std::move(line.assignment), std::move(*claim)};
      break;
    }
    ++offer.taken_by_others;
  }
  return offer;
}

void WorkQueue::finish(const Job& job, const std::function<void(const std::string&)>& record) {
  const Locks locks(*this);
  WorkFile file = read_with_additions();
  auto lines = parse(file).lines;
  std::erase_if(
      lines, [&](const WorkLine& line) { return !line.assignment.same_work_as(job.assignment); });
  Assignment done = job.assignment;
  const auto is_done = [&](const WorkLine& line) { return line.assignment.same_as(done); };
  if (!lines.empty() && std::ranges::none_of(lines, is_done)) done = lines.front().assignment;

  record(done.aid);

  std::string rest;
  std::size_t kept_from = 0;
  for (const WorkLine& line : lines) {
    if (!is_done(line)) continue;
    rest.append(file.text(), kept_from, line.offset - kept_from);
    kept_from = line.offset + line.size;
  }
  if (kept_from != 0) file.replace(rest.append(file.text(), kept_from));
}

WorkFile WorkQueue::read_with_additions() {
  WorkFile file(work_file_);
  for (const fs::path& path : WorkFile::add_files_of(work_file_)) {
    try {
      if (const auto old = absorbed_.find(path); old != absorbed_.end()) {
        file.absorb_late_lines(old->second);
      }
      if (!exists(path) && !FileLock::is_ours(path)) continue;
      const FileLock lock(path, warn_);
      // An empty one may be about to get its first line.
      if (WorkFile additions(path); !additions.text().empty()) {
        file.absorb(additions);
        absorbed_.insert_or_assign(path, std::move(additions));
      }
    } catch (const FileError& cause) {
      const auto text = fmt::format("{} is left as it is: {}", path.string(), cause.what());
      if (reported_.insert(text).second) warn_(text);
      file = WorkFile(work_file_);
    }
  }
  return file;
}

WorkList WorkQueue::parse(const WorkFile& file) {
  auto list = WorkList::parse(file.text());
  for (const LineRemark& remark : list.remarks) {
    if (!reported_.contains(remark.line)) warn_(remark_text(work_file_, remark));
  }
  for (const LineRemark& remark : list.remarks) reported_.insert(remark.line);
  return list;
}

}  // namespace lehmer
