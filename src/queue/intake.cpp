#include "queue/intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <thread>
#include <utility>

#include "base/file_lock.hpp"
#include "base/owned_file.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

// An add file that cannot be moved has a receipt: an empty file whose name says what has been read.
fs::path receipt_prefix(const fs::path& add_file) {
  return with_suffix(add_file, ".lehmer-taken-");
}

void remove_or_throw(const fs::path& file) {
  if (std::error_code error; !fs::remove(file, error) && error) {
    throw FileError("cannot remove " + file.string() + ": " + error.message());
  }
  platform::sync_folder_of(file);
}

}  // namespace

Intake::Intake(fs::path work_file, Warn warn, StopToken stop)
    : work_file_(std::move(work_file)), warn_(std::move(warn)), stop_(std::move(stop)) {}

// The retiring of the work file takes lines the other way, so then the look is repeated.
std::vector<Intake::Lines> Intake::look() const {
  constexpr int most_rounds = 8;
  for (int round = 1;; ++round) {
    std::vector<Marked> retired;
    auto all = look_once(retired);
    if (round == most_rounds ||
        std::ranges::is_permutation(retired, retired_files(), {}, &Marked::file, &Marked::file)) {
      return all;
    }
  }
}

// The files are read in the order in which lines pass through them, so a line that a run moves
// meanwhile may be seen twice, but is not missed.
std::vector<Intake::Lines> Intake::look_once(std::vector<Marked>& retired_seen) const {
  const auto add = [](std::vector<Lines>& found, const fs::path& path, const auto& read_of) {
    try {
      const WorkFile source(path);
      found.push_back({path, std::string(source.lines_after(read_of(source)))});
    } catch (const FileError&) {
      if (exists(path)) throw;  // or else a run has just dealt with it
    }
  };
  std::vector<Lines> added;
  for (const fs::path& path : WorkFile::add_files_of(work_file_)) add(added, path, read_by_receipt);
  std::vector<Lines> late;
  retired_seen = retired_files();
  for (const Marked& retired : retired_seen) {
    add(late, retired.file, [&](const WorkFile& /*source*/) { return retired.read; });
  }
  std::vector<Lines> all;
  add(all, work_file_, [](const WorkFile& /*source*/) { return Extent{}; });
  std::ranges::move(late, std::back_inserter(all));
  std::ranges::move(added, std::back_inserter(all));
  return all;
}

bool Intake::has_any_file() const {
  return exists(work_file_) || !retired_files().empty() ||
         std::ranges::any_of(WorkFile::add_files_of(work_file_),
                             [](const fs::path& file) { return exists(file); });
}

// Each round retires the work file if it adds to it. A writer that never rests is left to the next
// call.
void Intake::take_in(WorkFile& file) {
  constexpr int most_rounds = 4;
  for (int round = 1; round <= most_rounds; ++round) {
    unfinished_.reset();
    bool has_retired = false;
    for (const Marked& retired : retired_files()) has_retired |= take_retired(file, retired);
    for (const fs::path& path : WorkFile::add_files_of(work_file_)) {
      has_retired |= take_add_file(file, path);
    }
    if (file.has_unfinished_line()) unfinished_ = work_file_;
    if (!has_retired) return;
    let_writers_arrive();
  }
}

void Intake::let_writers_arrive() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

std::vector<Intake::Marked> Intake::marked_files(const fs::path& prefix) {
  std::vector<Marked> marked;
  for (fs::path& file : files_in(folder_of(prefix))) {
    if (const auto read = Extent::in_name(file, prefix))
      marked.push_back({std::move(file), prefix, *read});
  }
  return marked;
}

std::vector<Intake::Marked> Intake::retired_files() const {
  auto files = marked_files(WorkFile::retired_prefix(work_file_));
  if (const auto target = end_of_links(work_file_); target != work_file_) {
    std::ranges::move(marked_files(WorkFile::retired_prefix(target)), std::back_inserter(files));
  }
  return files;
}

bool Intake::take_retired(WorkFile& file, const Marked& retired) {
  // A crash has come before the work file was replaced.
  if (std::error_code absent; equivalent(retired.file, work_file_, absent)) {
    fs::remove(retired.file, absent);
    return false;
  }
  const auto source = open(retired.file);
  if (!source) return false;
  const bool has_lines = !source->lines_after(retired.read).empty();
  if (has_lines && !move_lines(file, *source, retired.read)) return false;
  if (!source->may_grow() && !source->has_unfinished_line()) {
    remove_or_throw(retired.file);
  } else if (has_lines) {
    platform::rename_synced(retired.file,
                            free_name(Extent::of(source->text()).named(retired.prefix)));
  }
  return has_lines;
}

bool Intake::take_add_file(WorkFile& file, const fs::path& path) {
  if (!exists(path) && !FileLock::is_ours(path)) {
    remove_receipts(path);
    return false;
  }
  const FileLock lock(path, warn_, stop_);
  const auto source = open(path);
  if (!source) return false;
  // An empty one may be about to get its first line.
  if (source->text().empty()) {
    remove_receipts(path);
    return false;
  }
  const Extent read = read_by_receipt(*source);
  const bool has_lines = !source->lines_after(read).empty();
  if (has_lines && !move_lines(file, *source, read)) return false;

  const Extent now_read = has_lines ? Extent::of(source->text()) : read;
  try {
    platform::rename_synced(path, free_name(now_read.named(WorkFile::retired_prefix(work_file_))));
  } catch (const FileError&) {
    if (has_lines) append_synced(now_read.named(receipt_prefix(path)), "");
    remove_receipts(path, now_read);
    warn_(fmt::format("{} cannot be removed. Each of its lines is taken in once", path.string()));
    return has_lines;
  }
  remove_receipts(path);
  return true;
}

Extent Intake::read_by_receipt(const WorkFile& add_file) {
  Extent longest;
  for (const Marked& receipt : marked_files(receipt_prefix(add_file.path()))) {
    if (receipt.read.size > longest.size && add_file.starts_with(receipt.read)) {
      longest = receipt.read;
    }
  }
  return longest;
}

void Intake::remove_receipts(const fs::path& add_file, Extent but) {
  std::error_code ignored;
  for (const Marked& receipt : marked_files(receipt_prefix(add_file))) {
    if (receipt.read != but) fs::remove(receipt.file, ignored);
  }
}

std::optional<WorkFile> Intake::open(const fs::path& path) {
  try {
    WorkFile source(path);
    if (source.has_unfinished_line()) unfinished_ = path;
    return source;
  } catch (const FileError& cause) {
    leave(path, cause);
    return std::nullopt;
  }
}

// False if they do not fit.
bool Intake::move_lines(WorkFile& file, const WorkFile& source, Extent read) {
  permissions_ &= status(source.path()).permissions();
  try {
    while (!file.append(source.lines_after(read), Rights::no_more_than(source.path()))) {
    }
    return true;
  } catch (const TooMuchWork& cause) {
    leave(source.path(), cause);
    return false;
  }
}

void Intake::leave(const fs::path& path, const FileError& cause) {
  warn_(fmt::format("{} is left as it is: {}", path.string(), cause.what()));
}

}  // namespace lehmer
