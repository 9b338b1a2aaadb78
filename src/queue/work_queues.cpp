#include "queue/work_queues.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lehmer {

std::vector<fs::path> WorkQueues::in_order(std::size_t worker,
                                           const WorkQueue::Filter& is_wanted) const {
  auto files = files_.list();
  if (files.size() == 1) return files;
  const auto own = static_cast<std::ptrdiff_t>(worker % (files.size() - 1));
  std::rotate(files.begin() + 1, files.begin() + 1 + own, files.end());
  std::stable_partition(files.begin(), files.end(), [&](const fs::path& file) {
    const auto lines = assignments_in(file);
    return lines && std::ranges::any_of(*lines, [&](const Assignment& line) {
             return line.kind->is_urgent && is_wanted(line) &&
                    !Claim::is_taken(context_.folder, line.exponent);
           });
  });
  return files;
}

// A lock that is stale is left to FileLock, which takes it over.
bool WorkQueues::is_held_up(const fs::path& file) const {
  const auto lock = with_suffix(file, ".lck");
  const double age = age_in_seconds(lock);
  if (age >= FileLock::seconds_until_stale || FileLock::is_ours(file)) return false;
  if (age > 3) {
    context_.events.warn_once(fmt::format(
        "passing over {} until another program releases {}; if none is running, delete that file",
        file.string(), lock.string()));
  }
  return true;
}

// A wait for one file's lock would keep every worker from the others.
WorkQueues::Offer WorkQueues::take(std::size_t worker, const WorkQueue::Filter& is_wanted) {
  const auto files = in_order(worker, is_wanted);
  Offer all;
  for (const fs::path& file : files) {
    if (files.size() > 1 && is_held_up(file)) {
      all.has_locked_file = true;
      continue;
    }
    WorkQueue& queue =
        queues_.try_emplace(file, file, context_.folder, warn_on(context_.events), context_.stop)
            .first->second;
    try {
      auto offer = queue.take(is_wanted);
      all.job = std::move(offer.job);
      if (all.job) break;
      all.taken_by_others += offer.taken_by_others;
      if (offer.unfinished) all.unfinished = offer.unfinished;
      if (offer.skipped.count != 0) all.about_skipped_lines.push_back(offer.skipped.text(file));
    } catch (const FileError& cause) {
      all.fault = std::current_exception();
      all.fault_text += (all.fault_text.empty() ? "" : ". ") + std::string(cause.what());
    }
  }
  return all;
}

}  // namespace lehmer
