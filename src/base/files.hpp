// Whole-file reads and durable writes. Failures throw FileError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lehmer {

namespace fs = std::filesystem;

// A name that a user gave. Windows needs it in UTF-8; other systems take any bytes. One that is too
// long for any file system throws UsageError.
fs::path path_from(std::string_view name);

// The file itself, if `path` is a symbolic link. It need not exist yet.
fs::path end_of_links(fs::path path);

// Who may read and write a new file: those who may do that to `model`, as far as `most` allows.
struct Rights {
  // For a file that is to hold what `source` does.
  static Rights no_more_than(const fs::path& source, fs::perms limit = fs::perms::all);

  fs::path model{};
  fs::perms most = fs::perms::mask;
};

// At most the first `max_bytes` of a file.
std::string read_file(const fs::path& path, std::size_t max_bytes);

// Since it was last written. A file that is missing, or dated in the future, is infinitely old.
double age_in_seconds(const fs::path& path);

// The regular files of a folder, in order. None if it cannot be read.
std::vector<fs::path> files_in(const fs::path& folder);

// Both return once the bytes are on the disk, and leave no part of them behind if they fail. The
// first refuses a name that is taken.
void create_synced(const fs::path& path, std::string_view bytes, const Rights& rights = {});
void append_synced(const fs::path& path, std::string_view bytes, const Rights& if_new = {});

// Readers see the old content or the new, never a mixture, whoever else writes. The file keeps its
// rights.
void replace_file(const fs::path& path, std::string_view bytes);

// The same for a file that has one writer at a time, so that crashes leave no more than
// `temporary_for(path)` behind. If there is a `put_in_place`, the rename of that file is its job.
void replace_own_file(const fs::path& path, std::string_view bytes,
                      const std::function<void()>& put_in_place = {});
fs::path temporary_for(const fs::path& path);
fs::path without_temporary_suffix(fs::path path);

// Ignores failures.
void remove_if_empty(const fs::path& folder);

// "." for a bare name.
inline fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

inline fs::path with_suffix(fs::path path, const std::string& suffix) { return path += suffix; }

}  // namespace lehmer
