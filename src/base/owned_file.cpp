#include "base/owned_file.hpp"

#include <utility>

#include "base/files.hpp"
#include "platform/platform.hpp"

namespace lehmer {

OwnedFile::OwnedFile(fs::path path, std::string signature)
    : path_(std::move(path)),
      max_bytes_(signature.size()),
      accepts_([signature = std::move(signature)](std::string_view start) {
        return signature.starts_with(start);
      }) {}

OwnedFile::OwnedFile(fs::path path, std::size_t max_bytes,
                     std::function<bool(std::string_view)> accepts)
    : path_(std::move(path)), max_bytes_(max_bytes), accepts_(std::move(accepts)) {}

bool OwnedFile::is_recognized() const {
  try {
    std::error_code absent;
    return is_regular_file(path_, absent) && accepts_(read_file(path_, max_bytes_));
  } catch (const Error&) {
    return false;
  }
}

// A link that leads nowhere is one too. A folder needs no such care, since no rename replaces it.
bool OwnedFile::is_stranger() const {
  std::error_code absent;
  const auto entry = symlink_status(path_, absent);
  return exists(entry) && !is_directory(entry) && !is_recognized();
}

void OwnedFile::make_way(const Warn& warn) const {
  if (!is_stranger()) return;
  const auto target = free_name(with_suffix(path_, ".kept"));
  platform::rename_synced(path_, target);
  warn(path_.string() + " is not what lehmer keeps under that name. It is now " + target.string());
}

void OwnedFile::replace(std::string_view bytes, const Warn& warn) const {
  replace_own_file(path_, bytes, [&] {
    make_way(warn);
    platform::rename_synced(temporary_for(path_), path_);
  });
}

void OwnedFile::remove() const {
  std::error_code ignored;
  if (is_regular_file(temporary_for(path_), ignored)) fs::remove(temporary_for(path_), ignored);
  if (is_recognized()) fs::remove(path_, ignored);
}

fs::path free_name(const fs::path& file) {
  auto name = file;
  std::error_code absent;
  for (int i = 2; exists(symlink_status(name, absent)); ++i) {
    name = with_suffix(file, std::to_string(i));
  }
  return name;
}

std::string set_aside(const fs::path& file, const std::string& suffix) {
  const auto target = free_name(with_suffix(file, suffix));
  try {
    platform::rename_synced(file, target);
  } catch (const FileError& cause) {
    return std::string("It stays (") + cause.what() + ")";
  }
  return "It is now " + target.string();
}

}  // namespace lehmer
