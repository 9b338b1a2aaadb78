// A work file as it was at one moment. The caller holds its FileLock if it changes the file.
//
// People append with `echo >>`, which takes no lock. Lines that arrive while the file is being
// replaced would go with the old one, so that is kept open and read once more afterwards.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace lehmer {

class WorkFile {
 public:
  static constexpr std::size_t max_mib = 16;

  // A missing file is empty. Here and below, failures throw FileError.
  explicit WorkFile(std::filesystem::path path);

  // worktodo.add and worktodo.add.txt, for worktodo.txt.
  static std::vector<std::filesystem::path> add_files_of(const std::filesystem::path& path);

  [[nodiscard]] const std::string& text() const { return text_; }

  void replace(std::string_view text);

  // Moves the lines of another file to the end of this one, and deletes it.
  void absorb(WorkFile& other);

  // The lines that have been written to an absorbed file since.
  void absorb_late_lines(WorkFile& other) { append_lines(other.unread_text()); }

 private:
  void load();
  std::string unread_text();
  // Closes the file, if the system cannot replace an open one, and returns what came in late.
  std::string let_go();
  void append_lines(std::string_view lines);

  std::filesystem::path path_;
  std::ifstream stream_;
  std::string text_;
};

}  // namespace lehmer
