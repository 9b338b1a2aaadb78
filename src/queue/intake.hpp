// The one way in which appended lines reach a work file. They come from an add file, or from a
// retired file: an earlier work file or add file that a writer may still have open.
//
// Lines are first put into the work file and then noted as read, by the name of their file. A crash
// in between brings them in twice, which is harmless while no line is removed: copies of a line are
// one assignment. A retired file is deleted once it has been read and has no writer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/stop.hpp"
#include "queue/work_file.hpp"

namespace lehmer {

class Intake {
 public:
  struct Lines {
    fs::path file;
    std::string text;
  };

  // `warn` may get the same text many times. Only `take_in` needs it, and `stop`.
  explicit Intake(fs::path work_file, Warn warn = {}, StopToken stop = {});

  // All the lines that are in the work file or on their way to it. Takes no lock and changes
  // nothing. Only a caller with the WorkFileLock can be sure that none is missed. Throws FileError.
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
  [[nodiscard]] const std::optional<fs::path>& unfinished() const { return unfinished_; }

  // For a new file that is to hold assignment IDs.
  [[nodiscard]] Rights rights() const { return Rights::no_more_than(work_file_, permissions_); }

 private:
  struct Marked {
    fs::path file;
    fs::path prefix;
    Extent read;
  };

  static std::vector<Marked> marked_files(const fs::path& prefix);
  [[nodiscard]] std::vector<Marked> retired_files() const;
  [[nodiscard]] std::vector<Lines> look_once(std::vector<Marked>& retired_seen) const;

  // These return whether a file was retired.
  bool take_retired(WorkFile& file, const Marked& retired);
  bool take_add_file(WorkFile& file, const fs::path& path);

  static Extent read_by_receipt(const WorkFile& add_file);
  static void remove_receipts(const fs::path& add_file, Extent but = {});

  // Nothing if the source is left as it is.
  std::optional<WorkFile> open(const fs::path& path);
  bool move_lines(WorkFile& file, const WorkFile& source, Extent read);
  void leave(const fs::path& path, const FileError& cause);

  fs::path work_file_;
  Warn warn_;
  StopToken stop_;
  std::optional<fs::path> unfinished_;
  fs::perms permissions_ = fs::perms::all;  // that every source has had
};

}  // namespace lehmer
