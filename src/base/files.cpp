#include "base/files.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <limits>
#include <memory>
#include <random>
#include <system_error>

#include "base/errors.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

constexpr const char* temporary_suffix = ".lehmer-tmp";

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const std::string& action, const fs::path& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw FileError("cannot " + action + " " + path.string() + ": " + error.message());
}

void put_synced(const File& file, const fs::path& path, std::string_view bytes) {
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || !platform::sync_file(file.get())) {
    fail("write", path);
  }
}

void replace_by_way_of(const fs::path& temporary, const fs::path& path, std::string_view bytes,
                       const std::function<void()>& put_in_place = {}) {
  std::error_code ignored;
  if (is_regular_file(temporary, ignored)) fs::remove(temporary, ignored);
  create_synced(temporary, bytes, {path});
  try {
    put_in_place ? put_in_place() : platform::rename_synced(temporary, path);
  } catch (const FileError&) {
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace

fs::path path_from(std::string_view name) {
  constexpr std::size_t max_path = 4096;
  constexpr std::size_t max_part = 255;
  fs::path path;
  try {
    path = std::u8string(name.begin(), name.end());
  } catch (const std::system_error&) {
    throw FileError("the name " + in_quotes(name) + " is not UTF-8");
  }
  const auto is_too_long = [](const fs::path& part) { return part.native().size() > max_part; };
  if (name.size() > max_path || std::any_of(path.begin(), path.end(), is_too_long)) {
    throw UsageError("the name " + in_quotes(name) + " is too long for a file");
  }
  return path;
}

fs::path end_of_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links; ++i) {
    std::error_code error;
    const auto next = path.parent_path() / read_symlink(path, error);
    if (error) break;
    const auto folder = canonical(folder_of(next), error);
    path = error ? next : folder / next.filename();
  }
  return path;
}

Rights Rights::no_more_than(const fs::path& source, fs::perms limit) {
  return {source,
          (limit & platform::usual_permissions()) | fs::perms::owner_read | fs::perms::owner_write};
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

double age_in_seconds(const fs::path& path) {
  constexpr double skew_seconds = 60;  // between this machine's clock and a file server's
  std::error_code absent;
  const auto written = fs::last_write_time(path, absent);
  if (absent) return std::numeric_limits<double>::infinity();
  const std::chrono::duration<double> age = fs::file_time_type::clock::now() - written;
  return age.count() < -skew_seconds ? std::numeric_limits<double>::infinity() : age.count();
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (entry.is_regular_file(absent)) files.push_back(entry.path().lexically_normal());
  }
  std::ranges::sort(files);
  return files;
}

void create_synced(const fs::path& path, std::string_view bytes, const Rights& rights) {
  File file(platform::create_like(path, rights.model, rights.most));
  if (!file) fail("write", path);
  try {
    put_synced(file, path, bytes);
  } catch (const FileError&) {
    file.reset();
    std::error_code ignored;
    fs::remove(path, ignored);
    throw;
  }
}

void append_synced(const fs::path& path, std::string_view bytes, const Rights& if_new) {
  std::error_code ignored;
  if (File(platform::create_like(end_of_links(path), if_new.model, if_new.most))) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add, ignored);
  } else if (exists(path, ignored) && !is_regular_file(path, ignored)) {
    throw FileError("cannot write " + path.string() + ": it is not a file");  // a pipe would block
  }
  std::error_code absent;
  const auto size = fs::file_size(path, absent);
  try {
    put_synced(File(std::fopen(path.string().c_str(), "ab")), path, bytes);
  } catch (const FileError&) {
    if (!bytes.empty()) fs::resize_file(path, absent ? 0 : size, ignored);
    throw;
  }
  platform::sync_folder_of(path);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  replace_by_way_of(temporary_for(with_suffix(path, "." + std::to_string(std::random_device{}()))),
                    path, bytes);
}

void replace_own_file(const fs::path& path, std::string_view bytes,
                      const std::function<void()>& put_in_place) {
  replace_by_way_of(temporary_for(path), path, bytes, put_in_place);
}

fs::path temporary_for(const fs::path& path) { return with_suffix(path, temporary_suffix); }

fs::path without_temporary_suffix(fs::path path) {
  return path.extension() == temporary_suffix ? path.replace_extension() : path;
}

void remove_if_empty(const fs::path& folder) {
  std::error_code ignored;
  if (is_directory(symlink_status(folder, ignored))) fs::remove(folder, ignored);
}

}  // namespace lehmer
