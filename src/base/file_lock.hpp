// How processes that share a folder keep out of each other's way. The lock rests on the system's
// locks on bytes of the empty file lehmer.lock, which a dead process cannot hold.
#pragma once

#include <memory>

#include "base/errors.hpp"
#include "base/stop.hpp"
#include "platform/platform.hpp"

namespace lehmer {

inline constexpr const char* anchor_name = "lehmer.lock";

// The lock that GIMPS programs agree on: whoever creates "<file>.lck" owns the file until deleting
// that again.
//
// Such a lock names no owner, so a crash would leave it for ever. Ours therefore bears a mark,
// and is made only while holding a byte of lehmer.lock. Whoever holds the byte and finds the mark
// knows that its maker is dead. Another program's lock is taken over only once it is a day old.
class FileLock {
 public:
  static constexpr double seconds_until_stale = 24 * 60 * 60;

  // Waits, with one warning if that takes long. Throws FileError or Interrupted.
  FileLock(const fs::path& file, const Warn& warn, const StopToken& stop);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // Whether the file has a lock that some lehmer made.
  static bool is_ours(const fs::path& file);

  // Whether a lehmer that is running waits for another program's lock on the file.
  static bool is_awaited(const fs::path& file);

 private:
  bool try_take();
  void clear_if_stale(const Warn& warn) const;
  [[nodiscard]] bool try_create_plain() const;

  fs::path file_;
  fs::path lock_file_;
  std::unique_ptr<platform::ByteLock> guard_;
};

}  // namespace lehmer
