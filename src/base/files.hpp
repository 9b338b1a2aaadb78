// Whole-file reads and durable writes. Failures throw FileError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lehmer {

// A name that a user gave. Windows needs it in UTF-8; other systems take any bytes.
std::filesystem::path path_from(std::string_view name);

// At most the first `max_bytes` of a file.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

// Both return once the bytes are on the disk. An append that fails leaves no part of them behind.
void write_synced(const std::filesystem::path& path, std::string_view bytes);
void append_synced(const std::filesystem::path& path, std::string_view bytes);

// Readers see the old content or the new, never a mixture, whoever else writes.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

// The same for a file that has one writer at a time. It goes by way of "<path>.new", so crashes
// leave no more than that behind, and it keeps the file's permissions.
void replace_own_file(const std::filesystem::path& path, std::string_view bytes,
                      const std::function<void()>& before_rename = {});

// Removes the chosen files of a folder, and the folder if that empties it. Ignores failures.
void remove_files_in(const std::filesystem::path& folder,
                     const std::function<bool(const std::filesystem::path&)>& is_chosen);

// "." for a bare name.
inline std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

inline std::filesystem::path with_suffix(std::filesystem::path path, const std::string& suffix) {
  return path += suffix;
}

}  // namespace lehmer
