#include "base/file_lock.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <thread>
#include <utility>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "base/owned_file.hpp"

namespace lehmer {
namespace {

// Past the bytes that stand for exponents.
std::uint64_t byte_for(const fs::path& file) {
  return (1ULL << 32) + crc32_of(file.filename().string());
}

}  // namespace

FileLock::FileLock(const fs::path& file, const Warn& warn, const StopToken& stop)
    : file_(file), lock_file_(with_suffix(file, ".lck")) {
  using std::chrono::milliseconds;
  constexpr double seconds_to_warning = 3;
  constexpr double seconds_despite_stop = 1;
  const Stopwatch waited;
  bool warned = false;
  for (milliseconds pause{1}; !try_take(); pause = std::min(2 * pause, milliseconds{64})) {
    clear_if_stale(warn);
    if (stop() && waited.seconds() > seconds_despite_stop) {
      throw Interrupted("Stopped while waiting for " + lock_file_.string() + ".");
    }
    if (waited.seconds() > seconds_to_warning && !std::exchange(warned, true)) {
      warn("waiting for another program to release " + lock_file_.string() +
           "; if none is running, delete that file");
    }
    std::this_thread::sleep_for(pause);
  }
}

FileLock::~FileLock() {
  std::error_code ignored;
  fs::remove(lock_file_, ignored);
}

bool FileLock::is_ours(const fs::path& file) {
  return platform::is_marked(with_suffix(file, ".lck"), folder_of(file) / anchor_name);
}

// In this order, since a lock of ours comes after its guard and goes before it.
bool FileLock::is_awaited(const fs::path& file) {
  std::error_code absent;
  const auto lock_file = with_suffix(file, ".lck");
  return exists(lock_file, absent) && !is_ours(file) && exists(lock_file, absent) &&
         platform::is_byte_locked(folder_of(file) / anchor_name, byte_for(file));
}

bool FileLock::try_take() {
  const auto anchor = folder_of(file_) / anchor_name;
  try {
    if (!guard_) guard_ = platform::try_lock_byte(anchor, byte_for(file_));
  } catch (const FileError&) {
    return try_create_plain();  // the file system has no locks
  }
  if (!guard_) return false;
  const auto error = platform::create_marked(lock_file_, anchor);
  if (error == std::errc::file_exists) return is_ours(file_);
  return !error || try_create_plain();  // the file system keeps no mark
}

// The date of a lock of ours says nothing about its age. Another lehmer that is waiting here
// holds the guard, so two cannot clear one lock.
void FileLock::clear_if_stale(const Warn& warn) const {
  const double age = age_in_seconds(lock_file_);
  if (age < seconds_until_stale || std::isinf(age) || is_ours(file_) ||
      (!guard_ && platform::is_byte_locked(folder_of(file_) / anchor_name, byte_for(file_)))) {
    return;
  }
  const OwnedFile lock(lock_file_, 1, [](std::string_view bytes) { return bytes.empty(); });
  lock.make_way(warn);
  lock.remove();
  if (std::error_code absent; exists(lock_file_, absent)) return;
  warn("taking over " + lock_file_.string() + ", which is more than a day old");
}

bool FileLock::try_create_plain() const {
  std::FILE* created = std::fopen(lock_file_.string().c_str(), "wx");
  const int error = errno;
  if (created != nullptr) {
    static_cast<void>(std::fclose(created));
    return true;
  }
  if (error == EEXIST) return false;
  throw FileError("cannot create " + lock_file_.string() + ": " +
                  std::generic_category().message(error));
}

}  // namespace lehmer
