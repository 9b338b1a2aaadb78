#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "platform/platform.hpp"

namespace lehmer::platform {
namespace {

std::atomic<bool> stop_flag{false};
static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler sets it");

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Open file description locks: unlike classic POSIX locks, they belong to one open() and not to the
// whole process.
class LockableFile final : public ByteLock {
 public:
  LockableFile(const std::filesystem::path& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  LockableFile(const LockableFile&) = delete;
  LockableFile& operator=(const LockableFile&) = delete;
  ~LockableFile() override {
    if (is_open()) close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }

  // The lock as the call leaves it; or nothing, with errno set.
  [[nodiscard]] std::optional<struct flock> request(int command, std::uint64_t offset) const {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    lock.l_whence = SEEK_SET;
    lock.l_start = static_cast<off_t>(offset);
    lock.l_len = 1;
    if (!is_open() || fcntl(descriptor_, command, &lock) != 0) return std::nullopt;
    return lock;
  }

 private:
  int descriptor_;
};

class StandardInput final : public Keyboard {
 public:
  StandardInput() = default;
  StandardInput(const StandardInput&) = delete;
  StandardInput& operator=(const StandardInput&) = delete;
  ~StandardInput() override {
    if (original_ && !in_background()) tcsetattr(STDIN_FILENO, TCSANOW, &*original_);
  }

  std::optional<char> next_key(std::chrono::milliseconds timeout) override {
    if (ended_ || in_background()) {
      std::this_thread::sleep_for(timeout);
      return std::nullopt;
    }
    leave_line_mode();  // every time: a shell resets the terminal after Ctrl-Z
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    if (poll(&input, 1, static_cast<int>(timeout.count())) <= 0 || in_background()) {
      return std::nullopt;
    }
    char key = 0;
    ended_ = read(STDIN_FILENO, &key, 1) != 1;
    return ended_ ? std::nullopt : std::optional(key);
  }

 private:
  // A background job that touched the terminal would be suspended.
  static bool in_background() {
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
  }

  void leave_line_mode() {
    termios mode{};
    if (tcgetattr(STDIN_FILENO, &mode) != 0 || (mode.c_lflag & ICANON) == 0) return;
    original_ = mode;
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }

  std::optional<termios> original_;
  bool ended_ = false;
};

}  // namespace

const int primenet_port = 8;
const bool can_replace_open_file = true;
const char* const kept_checkpoint_suffix = "";

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_flag = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) sigaction(signal, &action, nullptr);

  // A limit on the size of files then fails a write, as a full disk does.
  struct sigaction ignore {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &ignore, nullptr);

  // nohup ignores SIGHUP so that the run outlives its terminal.
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool stop_requested() { return stop_flag; }

// SIGPIPE has done it.
void stop_if_pipe(std::FILE* /*stream*/) {}

std::optional<int> terminal_columns() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || environment("TERM") == "dumb") {
    return std::nullopt;
  }
  return size.ws_col != 0 ? size.ws_col : 80;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const auto cache = environment("XDG_CACHE_HOME"); !cache.empty()) return cache;
  if (const auto home = environment("HOME"); !home.empty()) {
    return std::filesystem::path(home) / ".cache";
  }
  return std::nullopt;
}

bool sync_file(std::FILE* file) { return fsync(fileno(file)) == 0; }

void sync_folder_of(const std::filesystem::path& path) {
  const int descriptor = open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

void rename_synced(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) {
    throw FileError("cannot rename " + from.string() + " to " + to.string() + ": " +
                    error.message());
  }
  sync_folder_of(to);
}

bool is_held_by_writer(const std::filesystem::path& /*file*/) { return false; }

std::error_code create_marked(const std::filesystem::path& file,
                              const std::filesystem::path& anchor) {
  std::error_code error;
  create_hard_link(anchor, file, error);
  return error;
}

bool is_marked(const std::filesystem::path& file, const std::filesystem::path& anchor) {
  std::error_code absent;
  return equivalent(file, anchor, absent);
}

std::tm local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  return parts;
}

std::unique_ptr<ByteLock> try_lock_byte(const std::filesystem::path& file, std::uint64_t offset) {
  auto lock = std::make_unique<LockableFile>(file, O_RDWR | O_CREAT);
  if (lock->request(F_OFD_SETLK, offset)) return lock;
  const int error = errno;
  if (lock->is_open() && (error == EAGAIN || error == EACCES)) return nullptr;
  throw FileError("cannot lock " + file.string() + ": " + std::generic_category().message(error));
}

std::unique_ptr<ByteLock> take_turn_to_append(const std::filesystem::path& /*file*/) {
  return nullptr;
}

bool is_byte_locked(const std::filesystem::path& file, std::uint64_t offset) {
  const auto holder = LockableFile(file, O_RDONLY).request(F_OFD_GETLK, offset);
  return holder && holder->l_type != F_UNLCK;
}

std::unique_ptr<Keyboard> open_keyboard() { return std::make_unique<StandardInput>(); }

}  // namespace lehmer::platform
