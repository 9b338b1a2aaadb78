#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "platform/platform.hpp"

namespace lehmer::platform {
namespace {

std::atomic<bool> stop_flag{false};
std::atomic<bool> may_have_lost_terminal{false};
static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler sets it");

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// It can be read only by setting it, so that is done before there are threads.
const mode_t creation_mask = [] {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}();

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

bool has_terminal() { return Descriptor("/dev/tty", O_RDONLY | O_NONBLOCK).is_open(); }

// Elsewhere a lease says nothing about the writers of other machines.
bool is_local(const Descriptor& file) {
  constexpr std::uint32_t zfs_magic = 0x2FC12FC1;
  constexpr std::array<std::uint32_t, 8> local{
      EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,   BTRFS_SUPER_MAGIC,     F2FS_SUPER_MAGIC,
      TMPFS_MAGIC,      MSDOS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs_magic};
  struct statfs system {};
  return fstatfs(file.get(), &system) == 0 &&
         std::ranges::count(local, static_cast<std::uint32_t>(system.f_type)) != 0;
}

// The file may have inherited a list from its folder that the model lacks.
bool copy_access_list(const fs::path& model, int descriptor) {
  constexpr const char* name = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(model.c_str(), name, list.data(), list.size());
  if (size > 0) {
    return fsetxattr(descriptor, name, list.data(), static_cast<std::size_t>(size), 0) == 0;
  }
  fremovexattr(descriptor, name);
  return true;
}

// The mark on a file system without links. It takes no room, and FAT can store it.
constexpr std::time_t marked_date = 1'000'000'000;

std::error_code create_dated(const fs::path& file) {
  const auto temporary = temporary_for(file);
  const std::array<timespec, 2> dates{{{marked_date, 0}, {marked_date, 0}}};
  unlink(temporary.c_str());
  if (Descriptor(temporary, O_WRONLY | O_CREAT | O_EXCL).is_open() &&
      utimensat(AT_FDCWD, temporary.c_str(), dates.data(), 0) == 0 &&
      renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) == 0) {
    return {};
  }
  const std::error_code error(errno, std::generic_category());
  unlink(temporary.c_str());
  return error;
}

// Open file description locks: unlike classic POSIX locks, they belong to one open() and not to the
// whole process.
class LockableFile final : public ByteLock {
 public:
  LockableFile(const fs::path& path, int flags) : file_(path, flags) {}

  [[nodiscard]] bool is_open() const { return file_.is_open(); }

  // The lock as the call leaves it; or nothing, with errno set.
  [[nodiscard]] std::optional<struct flock> request(int command, std::uint64_t offset) const {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    lock.l_whence = SEEK_SET;
    lock.l_start = static_cast<off_t>(offset);
    lock.l_len = 1;
    if (!is_open() || fcntl(file_.get(), command, &lock) != 0) return std::nullopt;
    return lock;
  }

 private:
  Descriptor file_;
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
const char* const kept_checkpoint_suffix = "";
const char* const nvml_file = "libnvidia-ml.so.1";

void open_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);  // takes the lowest free number
  }
}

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
  if (hangup.sa_handler == SIG_IGN) return;
  action.sa_handler = [](int /*signal*/) { may_have_lost_terminal = true; };
  if (!has_terminal()) action.sa_handler = [](int /*signal*/) {};
  sigaction(SIGHUP, &action, nullptr);
}

void request_stop() { stop_flag = true; }

// The terminal may go a moment after its signal.
bool stop_requested() {
  if (may_have_lost_terminal && !has_terminal()) stop_flag = true;
  return stop_flag;
}

// SIGPIPE has done it.
void stop_if_pipe(std::FILE* /*stream*/) {}

std::optional<int> terminal_columns() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || environment("TERM") == "dumb") {
    return std::nullopt;
  }
  return size.ws_col != 0 ? size.ws_col : 80;
}

int terminal_rows() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row != 0 ? size.ws_row : 24;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::optional<fs::path> user_cache_folder() {
  if (const auto cache = environment("XDG_CACHE_HOME"); !cache.empty()) return cache;
  if (const auto home = environment("HOME"); !home.empty()) {
    return fs::path(home) / ".cache";
  }
  return std::nullopt;
}

bool sync_file(std::FILE* file) { return fsync(fileno(file)) == 0; }

void sync_folder_of(const fs::path& path) {
  const Descriptor folder(folder_of(path), O_RDONLY | O_DIRECTORY);
  if (folder.is_open()) fsync(folder.get());
}

void rename_synced(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) {
    throw FileError("cannot rename " + from.string() + " to " + to.string() + ": " +
                    error.message());
  }
  sync_folder_of(to);
}

bool rename_if_free(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
    sync_folder_of(to);
    return true;
  }
  if (errno == EEXIST) return false;
  rename_synced(from, to);
  return true;
}

std::FILE* create_like(const fs::path& file, const fs::path& model, fs::perms most) {
  struct stat like {};
  const bool has_model = stat(model.c_str(), &like) == 0;
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC,
                              has_model ? 0600 : 0666 & static_cast<mode_t>(most));
  if (descriptor < 0) return nullptr;
  if (has_model) {
    mode_t mode = like.st_mode & static_cast<mode_t>(most);
    const bool has_group = fchown(descriptor, like.st_uid, like.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), like.st_gid) == 0;
    // Other users are in the group now, and get what the model gives to others.
    if (!has_group || !copy_access_list(model, descriptor)) mode &= 0707 | (mode & 07) << 3;
    fchmod(descriptor, mode);
  }
  std::FILE* stream = fdopen(descriptor, "ab");
  if (stream == nullptr) close(descriptor);
  return stream;
}

fs::perms usual_permissions() { return static_cast<fs::perms>(0666 & ~creation_mask); }

bool share_a_disk(const fs::path& one, const fs::path& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev;
}

// A lease to read is refused while there is a writer. It ends with the descriptor.
Writers writers_of(const fs::path& file) {
  const Descriptor reader(file, O_RDONLY | O_NONBLOCK);
  // A writer that comes meanwhile raises a signal, and this one is ignored.
  if (!reader.is_open() || !is_local(reader) || fcntl(reader.get(), F_SETSIG, SIGURG) != 0) {
    return Writers::unknown;
  }
  if (fcntl(reader.get(), F_SETLEASE, F_RDLCK) == 0) return Writers::none;
  return errno == EAGAIN ? Writers::some : Writers::unknown;
}

std::error_code create_marked(const fs::path& file, const fs::path& anchor) {
  std::error_code error;
  create_hard_link(anchor, file, error);
  return !error || error == std::errc::file_exists ? error : create_dated(file);
}

bool is_marked(const fs::path& file, const fs::path& anchor) {
  std::error_code absent;
  struct stat status {};
  return equivalent(file, anchor, absent) ||
         (stat(file.c_str(), &status) == 0 && status.st_size == 0 &&
          status.st_mtime == marked_date);
}

std::tm local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  return parts;
}

std::unique_ptr<ByteLock> try_lock_byte(const fs::path& file, std::uint64_t offset) {
  auto lock = std::make_unique<LockableFile>(file, O_RDWR | O_CREAT);
  if (lock->request(F_OFD_SETLK, offset)) return lock;
  const int error = errno;
  if (lock->is_open() && (error == EAGAIN || error == EACCES)) return nullptr;
  throw FileError("cannot lock " + file.string() + ": " + std::generic_category().message(error));
}

std::unique_ptr<ByteLock> take_turn_to_append(const fs::path& /*file*/) { return nullptr; }

bool is_byte_locked(const fs::path& file, std::uint64_t offset) {
  const auto holder = LockableFile(file, O_RDONLY).request(F_OFD_GETLK, offset);
  return holder && holder->l_type != F_UNLCK;
}

std::unique_ptr<Keyboard> open_keyboard() { return std::make_unique<StandardInput>(); }

}  // namespace lehmer::platform
