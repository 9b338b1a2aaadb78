#include "queue/work_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"

namespace lehmer {
namespace {

std::set<std::string> other_aids(const std::vector<WorkLine>& lines, const Assignment& work) {
  std::set<std::string> aids;
  for (const WorkLine& line : lines) {
    if (line.assignment.same_work_as(work)) aids.insert(line.assignment.aid);
  }
  aids.erase(work.aid);
  return aids;
}

// If the job's line has gone, a new one for the same work stands in its place.
Assignment as_listed_now(const std::vector<WorkLine>& lines, const Job& job) {
  const Assignment* successor = nullptr;
  for (const WorkLine& line : lines) {
    const Assignment& work = line.assignment;
    if (work.same_as(job.assignment)) return work;
    if (successor == nullptr && work.same_work_as(job.assignment) &&
        !job.other_aids.contains(work.aid)) {
      successor = &work;
    }
  }
  return successor != nullptr ? *successor : job.assignment;
}

}  // namespace

std::string remark_text(const fs::path& file, const LineRemark& remark) {
  return fmt::format("{}, line {}: {}", file.string(), remark.number, remark.text);
}

WorkQueue::WorkQueue(fs::path work_file, const fs::path& folder, Warn warn, StopToken stop)
    : work_file_(std::move(work_file)),
      claim_folders_{folder},
      warn_(std::move(warn)),
      stop_(std::move(stop)) {
  // Processes in other folders may work from the same file, or from other links to it.
  for (const fs::path& file : {work_file_, end_of_links(work_file_)}) {
    const bool known = std::ranges::any_of(claim_folders_, [&](const fs::path& other) {
      std::error_code absent;
      return equivalent(other, folder_of(file), absent);
    });
    if (!known) claim_folders_.push_back(folder_of(file));
  }
}

// Claims are taken under the file's lock, and a job's lines go before its claim does. So whoever
// sees a line and gets its claim has an assignment that is not finished.
WorkQueue::Offer WorkQueue::take(const Filter& is_wanted, Preludes preludes) {
  const Locks locks(*this);
  WorkFile file(work_file_);
  take_in_if_possible(file);
  auto [lines, remarks, skipped] = parse(file);
  Offer offer{.job = {}, .skipped = skipped, .unfinished = intake_.unfinished()};
  std::stable_partition(lines.begin(), lines.end(),
                        [](const WorkLine& line) { return line.assignment.kind->is_urgent; });
  for (const WorkLine& line : lines) {
    if (is_wanted && !is_wanted(line.assignment)) continue;
    if (line.awaits_prelude && preludes == Preludes::first) continue;
    if (auto claim = Claim::try_take(claim_folders_, line.assignment.exponent)) {
      offer.job = {this, line.assignment, std::move(*claim), other_aids(lines, line.assignment)};
      if (!line.sequel.empty()) offer.job->sequel = (&line + 1)->assignment;
      break;
    }
    ++offer.taken_by_others;
  }
  return offer;
}

WorkQueue::Completion::Completion(WorkQueue& queue, const Job& job) : queue_(queue), job_(job) {
  queue.take_in_if_possible(file_);
  listed_ = as_listed_now(queue.parse(file_).lines, job);
}

void WorkQueue::drop(const Job& job, Rest rest) {
  const Locks locks(*this);
  WorkFile file(work_file_);
  remove_lines(file, job.assignment, rest);
}

// Lines that cannot be moved are safe where they are.
void WorkQueue::take_in_if_possible(WorkFile& file) {
  try {
    intake_.take_in(file);
  } catch (const FileError& cause) {
    warn_once(fmt::format("{}. Added lines wait until that works", cause.what()));
    file = WorkFile(work_file_);
  }
}

void WorkQueue::remove_lines(WorkFile& file, const Assignment& done, Rest line_rest) {
  std::string rest;
  do {
    intake_.take_in(file);
    rest.clear();
    std::size_t kept_from = 0;
    for (const WorkLine& line : parse(file).lines) {
      if (!line.assignment.same_as(done)) continue;
      rest.append(file.text(), kept_from, line.offset - kept_from);
      if (line_rest == Rest::stays) rest += line.sequel;
      kept_from = line.offset + line.size;
    }
    if (kept_from == 0) return;
    rest.append(file.text(), kept_from);
  } while (!file.replace(rest));
  Intake::let_writers_arrive();
  take_in_if_possible(file);
}

void WorkQueue::warn_once(const std::string& text) {
  if (reported_.insert(text).second) warn_(text);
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
