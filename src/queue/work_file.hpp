// A file of work lines as it was at one moment. The caller holds its WorkFileLock if it
// changes the file.
//
// People append with `echo >>`, which takes no lock, and a script may keep the file open for hours.
// So a last line counts only once it is finished, and a file that is replaced is not deleted but
// retired: it gets another name, which says how much of it has been read. Intake does the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/file_lock.hpp"
#include "base/files.hpp"

namespace lehmer {

// The start of a file. The checksum shows whether the file has been rewritten since.
struct Extent {
  static Extent of(std::string_view bytes);

  // That of a name that `named` has made with this `prefix`.
  static std::optional<Extent> in_name(const fs::path& file, const fs::path& prefix);
  [[nodiscard]] fs::path named(const fs::path& prefix) const;

  bool operator==(const Extent&) const = default;

  std::size_t size = 0;
  std::uint32_t crc = 0;
};

class WorkFile {
 public:
  static constexpr std::size_t max_mib = 16;

  // Where the system cannot tell who has a file open, a line is finished after this much quiet.
  static constexpr double seconds_to_finish_a_line = 10;

  // A missing file is empty. Here and below, failures throw FileError.
  explicit WorkFile(fs::path path);

  // worktodo.add and worktodo.add.txt, for worktodo.txt.
  static std::vector<fs::path> add_files_of(const fs::path& path);

  // N, for AutoPrimeNet's worktodo-N.txt.
  static std::optional<std::uint32_t> worker_number_of(const fs::path& path);

  // What the names of the files that are retired beside this one start with.
  static fs::path retired_prefix(const fs::path& path);

  [[nodiscard]] const fs::path& path() const { return path_; }

  // The finished lines.
  [[nodiscard]] std::string_view text() const { return {bytes_.data(), finished_}; }
  [[nodiscard]] bool has_unfinished_line() const { return finished_ != bytes_.size(); }

  // Whether a writer may have had it open when it was read.
  [[nodiscard]] bool may_grow() const { return may_grow_; }

  [[nodiscard]] bool starts_with(Extent extent) const;

  // The finished lines after `read`, or all of them if the file does not start so.
  [[nodiscard]] std::string_view lines_after(Extent read) const;

  // Both read the file again. They return false, and change nothing, if somebody has rewritten it.
  [[nodiscard]] bool replace(std::string_view text);
  [[nodiscard]] bool append(std::string_view lines, const Rights& if_new);

 private:
  void load();

  fs::path path_;
  std::string bytes_;
  std::size_t finished_ = 0;
  bool may_grow_ = false;
};

// Processes in other folders may work from the same file, by way of links. Whoever holds this may
// leave the file empty, or missing, for a moment. Throws as FileLock does.
class WorkFileLock {
 public:
  WorkFileLock(const fs::path& file, const Warn& warn, const StopToken& stop)
      : file_(file, warn, stop) {
    if (is_symlink(file)) link_target_.emplace(end_of_links(file), warn, stop);
  }

 private:
  FileLock file_;
  std::optional<FileLock> link_target_;
};

// More lines than a work file may have, which no second try will change.
struct TooMuchWork : FileError {
  using FileError::FileError;
};

}  // namespace lehmer
