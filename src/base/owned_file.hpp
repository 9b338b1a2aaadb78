// The one way in which a test's files are replaced or deleted. A name proves nothing, so the file
// is read first. A stranger, which is any file that is not recognized, is never destroyed.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace lehmer {

class OwnedFile {
 public:
  // In a format of ours, whose files start with `signature`. One that ends before that has nothing
  // to lose.
  OwnedFile(fs::path path, std::string signature);

  // Recognized if `accepts` returns true for its first `max_bytes`, and throws no Error.
  OwnedFile(fs::path path, std::size_t max_bytes, std::function<bool(std::string_view)> accepts);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] bool is_recognized() const;
  [[nodiscard]] bool is_stranger() const;

  // Both set a stranger aside, and tell `warn` of that. They throw FileError.
  void make_way(const Warn& warn) const;
  void replace(std::string_view bytes, const Warn& warn) const;

  // Leaves a stranger. Ignores failures.
  void remove() const;

 private:
  fs::path path_;
  std::size_t max_bytes_;
  std::function<bool(std::string_view)> accepts_;
};

// `file` if that name is free, or else the first that is with 2, 3, ... after it.
fs::path free_name(const fs::path& file);

// Renames a file to a free name that starts "<file><suffix>". Returns the words for what became of
// it.
std::string set_aside(const fs::path& file, const std::string& suffix = ".bad");

}  // namespace lehmer
