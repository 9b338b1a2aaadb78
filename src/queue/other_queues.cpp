#include "queue/other_queues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "queue/intake.hpp"
#include "queue/work_line.hpp"
#include "queue/work_queue.hpp"

namespace lehmer {

// One may have only an add file so far.
std::vector<fs::path> other_work_files(const fs::path& work_file, const fs::path& here) {
  std::set<fs::path> files;
  for (const fs::path& folder : {here, folder_of(work_file)}) {
    for (fs::path& file : files_in(folder)) {
      const auto name = file.filename().string();
      file.replace_filename(name.substr(0, name.find('.')) + ".txt");
      const bool has_the_name =
          file.filename() == "worktodo.txt" || WorkFile::worker_number_of(file);
      if (has_the_name && !files.contains(file) && Intake(file).has_any_file()) files.insert(file);
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code absent;
    return file == work_file.lexically_normal() || equivalent(file, work_file, absent);
  });
  return {files.begin(), files.end()};
}

std::vector<fs::path> ServedFiles::list() const {
  auto files = with_numbered ? other_work_files(main, folder_of(main)) : std::vector<fs::path>{};
  std::erase_if(files, [](const fs::path& file) { return !WorkFile::worker_number_of(file); });
  std::ranges::sort(files, {}, WorkFile::worker_number_of);
  files.insert(files.begin(), main);
  return files;
}

std::optional<std::vector<Assignment>> assignments_in(const fs::path& work_file) {
  std::vector<Assignment> all;
  try {
    if (!is_directory(folder_of(end_of_links(work_file)))) return std::nullopt;
    for (const auto& [file, text] : Intake(work_file).look()) {
      for (WorkLine& line : WorkList::parse(text).lines) all.push_back(std::move(line.assignment));
    }
  } catch (const FileError&) {
    return std::nullopt;  // whoever serves the file says why
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  }
  return all;
}

// Any number in a line that is skipped counts, since the line may yet be put right.
std::set<Exponent> listed_exponents(const fs::path& work_file) {
  if (std::error_code absent; !is_directory(folder_of(end_of_links(work_file)), absent)) {
    throw FileError("the folder of " + work_file.string() + " is missing");
  }
  std::set<Exponent> exponents;
  for (const auto& [file, text] : Intake(work_file).look()) {
    const auto list = WorkList::parse(text);
    for (const WorkLine& line : list.lines) exponents.insert(line.assignment.exponent);
    for (const LineRemark& remark : list.remarks) {
      for (std::string_view rest = remark.line; !rest.empty();) {
        const auto digits = leading_digits(rest);
        exponents.insert(parse_number<Exponent>(digits).value_or(0));
        rest.remove_prefix(std::max<std::size_t>(digits.size(), 1));
      }
    }
  }
  return exponents;
}

std::optional<Listing> find_listing(const Assignment& work, const fs::path& work_file,
                                    const fs::path& folder) {
  auto files = other_work_files(work_file, folder);
  files.insert(files.begin(), work_file);
  std::optional<Listing> found;
  for (const auto& file : files) {
    for (const Assignment& line : assignments_in(file).value_or(std::vector<Assignment>{})) {
      if (line.same_work_as(work)) return {{file, line}};
      if (TestSpec{line} == TestSpec{work}) found = {file, line};
    }
  }
  return found;
}

std::vector<std::string> unserved_work(const ServedFiles& served, const fs::path& folder) {
  std::vector<std::string> sentences;
  for (const fs::path& file : other_work_files(served.main, folder)) {
    if (served.with_numbered && WorkFile::worker_number_of(file)) continue;
    const auto work = assignments_in(file).value_or(std::vector<Assignment>{});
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
