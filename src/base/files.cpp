#include "base/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "base/errors.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const std::string& action, const fs::path& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw FileError("cannot " + action + " " + path.string() + ": " + error.message());
}

void put_synced(const fs::path& path, const char* mode, std::string_view bytes) {
  const File file(std::fopen(path.string().c_str(), mode));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || !platform::sync_file(file.get())) {
    fail("write", path);
  }
}

void replace_by_way_of(const fs::path& temporary, const fs::path& path, std::string_view bytes,
                       const std::function<void()>& before_rename = {}) {
  std::error_code ignored;
  try {
    write_synced(temporary, bytes);
    if (const auto old = fs::status(path, ignored); exists(old)) {
      fs::permissions(temporary, old.permissions(), ignored);
    }
    if (before_rename) before_rename();
    platform::rename_synced(temporary, path);
  } catch (const FileError&) {
    if (is_regular_file(temporary, ignored)) fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace

fs::path path_from(std::string_view name) {
  try {
    return std::u8string(name.begin(), name.end());
  } catch (const std::system_error&) {
    throw FileError("the name " + in_quotes(name) + " is not UTF-8; save its file as UTF-8");
  }
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) fail("read", path, error);
  const File file(std::fopen(path.string().c_str(), "rb"));
  if (!file) fail("read", path);
  std::string bytes(std::min<std::uintmax_t>(size, max_bytes), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) fail("read", path);
  return bytes;
}

void write_synced(const fs::path& path, std::string_view bytes) { put_synced(path, "wb", bytes); }

void append_synced(const fs::path& path, std::string_view bytes) {
  std::error_code unknown;
  const auto size = fs::file_size(path, unknown);
  try {
    put_synced(path, "ab", bytes);
  } catch (const FileError&) {
    std::error_code ignored;
    if (!unknown) fs::resize_file(path, size, ignored);
    if (unknown == std::errc::no_such_file_or_directory) fs::resize_file(path, 0, ignored);
    throw;
  }
  platform::sync_folder_of(path);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  replace_by_way_of(with_suffix(path, "." + std::to_string(std::random_device{}()) + ".tmp"), path,
                    bytes);
}

void replace_own_file(const fs::path& path, std::string_view bytes,
                      const std::function<void()>& before_rename) {
  replace_by_way_of(with_suffix(path, ".new"), path, bytes, before_rename);
}

void remove_files_in(const fs::path& folder,
                     const std::function<bool(const fs::path&)>& is_chosen) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_regular_file(ignored) && is_chosen(entry.path())) fs::remove(entry, ignored);
  }
  if (is_directory(symlink_status(folder, ignored))) fs::remove(folder, ignored);
}

}  // namespace lehmer
