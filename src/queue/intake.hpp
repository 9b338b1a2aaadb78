// The one way in which appended lines reach a work file. They come from an add file, or from a
// retired file: an earlier work file or add file that a writer may still have open.
//
// Lines are first put into the work file and then noted as read, by the name of their file. A crash
// in between brings them in twice, which is harmless while no line is removed: copies of a line are
// one assignment. A retired file is deleted once it has been read and has no writer.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "queue/work_file.hpp"

namespace lehmer {

class Intake {
 public:
  struct Lines {
    std::filesystem::path file;
    std::string text;
  };

  // `warn` may get the same text many times.
  Intake(std::filesystem::path work_file, Warn warn);

  // All the lines that are in the work file or on their way to it. Takes no lock and changes
  // nothing. Throws FileError.
  [[nodiscard]] std::vector<Lines> look() const;

  // Whether there is a file to look at.
  [[nodiscard]] bool has_any_file() const;

  // The caller holds the lock of `file`. A source that cannot be read is left, with a warning. A
  // write that fails throws FileError, and then no line may be removed.
  void take_in(WorkFile& file);

  // Due between the retiring of a file and `take_in`: a writer that had looked the old name up may
  // not have the file open yet.
  static void let_writers_arrive();

  // A file whose last line was still being written at the last `take_in`.
  [[nodiscard]] const std::optional<std::filesystem::path>& unfinished() const {
    return unfinished_;
  }

  // For a new file that is to hold assignment IDs.
  [[nodiscard]] Rights rights() const { return Rights::no_more_than(work_file_, permissions_); }

 private:
  struct Marked {
    std::filesystem::path file;
    std::filesystem::path prefix;
    Extent read;
  };

  static std::vector<Marked> marked_files(const std::filesystem::path& prefix);
  [[nodiscard]] std::vector<Marked> retired_files() const;

  // These return whether a file was retired.
  bool take_retired(WorkFile& file, const Marked& retired);
  bool take_add_file(WorkFile& file, const std::filesystem::path& path);

  static Extent read_by_receipt(const WorkFile& add_file);
  static void remove_receipts(const std::filesystem::path& add_file, Extent but = {});

  // Nothing if the source is left as it is.
  std::optional<WorkFile> open(const std::filesystem::path& path);
  bool move_lines(WorkFile& file, const WorkFile& source, Extent read);
  void leave(const std::filesystem::path& path, const FileError& cause);

  std::filesystem::path work_file_;
  Warn warn_;
  std::optional<std::filesystem::path> unfinished_;
  std::filesystem::perms permissions_ = std::filesystem::perms::all;  // that every source has had
};

}  // namespace lehmer
