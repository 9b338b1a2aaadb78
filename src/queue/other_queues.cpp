#include "queue/other_queues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_lock.hpp"
#include "queue/intake.hpp"
#include "queue/work_line.hpp"

namespace lehmer {

namespace fs = std::filesystem;

// One may have only an add file so far.
std::vector<fs::path> other_work_files(const fs::path& work_file) {
  std::set<fs::path> files;
  for (const fs::path& folder : {fs::path("."), folder_of(work_file)}) {
    for (fs::path& file : files_in(folder)) {
      const auto name = file.filename().string();
      file.replace_filename(name.substr(0, name.find('.')) + ".txt");
      if (file.filename() == "worktodo.txt" || WorkFile::worker_number_of(file)) files.insert(file);
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code absent;
    return file == work_file.lexically_normal() || equivalent(file, work_file, absent);
  });
  return {files.begin(), files.end()};
}

std::vector<Assignment> assignments_in(const fs::path& work_file) {
  std::vector<Assignment> all;
  try {
    for (const auto& [file, text] : Intake(work_file, {}).look()) {
      for (WorkLine& line : WorkList::parse(text).lines) all.push_back(std::move(line.assignment));
    }
  } catch (const FileError&) {
    return all;  // whoever serves the file says why
  }
  return all;
}

std::vector<std::string> unserved_work(const fs::path& work_file) {
  std::vector<std::string> sentences;
  for (const fs::path& file : other_work_files(work_file)) {
    const auto work = assignments_in(file);
    const auto is_running = [&](const Assignment& one) {
      return Claim::is_taken(folder_of(file), one.exponent);
    };
    if (work.empty() || std::ranges::any_of(work, is_running)) continue;
    const auto number = file.has_parent_path() ? std::nullopt : WorkFile::worker_number_of(file);
    sentences.push_back(fmt::format("{} has work that is not running. It is served by: lehmer {}",
                                    file.string(),
                                    number ? fmt::format("--worker {}", *number) : file.string()));
  }
  return sentences;
}

}  // namespace lehmer
