// The seam through which tests spoil a program's files. Linked into it, these stand in front of the
// C library's functions, and the environment says what they do:
//
//   FAULT_KILL_AT=n    SIGKILL at the n-th step that changes a file, or half-way through a write
//   FAULT_FULL=path    while that path exists, the disk is full
//   FAULT_FROZEN=path  while that path exists, the disk is read-only
//   FAULT_ROOM=bytes   the disk holds this much, of the files in and below the current folder
//   FAULT_STUCK=name   that file cannot be renamed or removed
//   FAULT_PLAIN=1      the file system has no links, and does not tell who has a file open
//   FAULT_APPEND=line  a writer appends this in the instant after worktodo.txt has first moved away
//
// With the first, standard error tells of each checkpoint that is begun, and of the fatal step.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace {

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string name_of(int descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

void tell(const std::string& line) {
  if (write(STDERR_FILENO, (line + "\n").data(), line.size() + 1) < 0) std::abort();
}

bool is_on(const char* variable, int error) {
  const char* const path = std::getenv(variable);
  if (path == nullptr || access(path, F_OK) != 0) return false;
  errno = error;
  return true;
}

bool is_frozen() { return is_on("FAULT_FROZEN", EROFS); }

bool is_plain() {
  errno = EPERM;
  return std::getenv("FAULT_PLAIN") != nullptr;
}

bool is_stuck(const char* path) {
  const char* const name = std::getenv("FAULT_STUCK");
  errno = EPERM;
  return name != nullptr && std::filesystem::path(path).filename() == name;
}

constexpr std::size_t block_bytes = 4096;

std::optional<std::size_t> free_blocks() {
  const char* const room = std::getenv("FAULT_ROOM");
  if (room == nullptr) return std::nullopt;
  std::size_t blocks = std::stoul(room) / block_bytes;
  std::error_code gone;
  for (std::filesystem::recursive_directory_iterator file(".", gone), end; file != end;
       file.increment(gone)) {
    const auto size = file->file_size(gone);
    if (!gone) blocks -= std::min(blocks, (size + block_bytes - 1) / block_bytes);
  }
  return blocks;
}

bool has_room_for(std::size_t bytes) {
  const auto blocks = free_blocks();
  return !is_on("FAULT_FULL", ENOSPC) && (!blocks || bytes <= *blocks * block_bytes);
}

bool is_fatal(const std::string& file) {
  static std::atomic<long> steps = 0;
  const char* const fatal = std::getenv("FAULT_KILL_AT");
  if (fatal == nullptr || file.ends_with(".log") || file.find(".progress") != std::string::npos) {
    return false;
  }
  return ++steps == std::stol(fatal);
}

void die(const std::string& step, const std::filesystem::path& file) {
  tell("killed at " + step + " " + file.filename().string());
  raise(SIGKILL);
}

// False if the step must fail.
bool reach(const char* step, const std::string& file) {
  if (is_fatal(file)) die(step, file);
  return !is_frozen();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

std::FILE* fopen(const char* path, const char* mode) {
  if (mode[0] != 'r' && !reach("open", path)) return nullptr;
  return next<std::FILE*(const char*, const char*)>("fopen")(path, mode);
}

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if ((flags & O_EXCL) != 0 && !reach("open", path)) return -1;
  return next<int(const char*, int, ...)>("open")(path, flags, mode);
}

int statvfs(const char* path, struct statvfs* disk) noexcept {
  const int status = next<int(const char*, struct statvfs*)>("statvfs")(path, disk);
  if (const auto blocks = free_blocks()) {
    disk->f_frsize = block_bytes;
    disk->f_bavail = *blocks;
  }
  return status;
}

int fstatfs(int descriptor, struct statfs* disk) noexcept {
  return is_plain() ? -1 : next<int(int, struct statfs*)>("fstatfs")(descriptor, disk);
}

std::size_t fwrite(const void* data, std::size_t size, std::size_t count, std::FILE* file) {
  auto* const real = next<std::size_t(const void*, std::size_t, std::size_t, std::FILE*)>("fwrite");
  if (fileno(file) <= STDERR_FILENO) return real(data, size, count, file);
  const std::string name = name_of(fileno(file));
  if (std::getenv("FAULT_KILL_AT") != nullptr && name.ends_with(".ckpt.new")) {
    std::string_view header(static_cast<const char*>(data), count);
    header.remove_prefix(header.find('\n') + 1);
    tell("saving " + std::string(header.substr(0, header.find('\n'))));
  }
  if (is_frozen()) return 0;
  const bool fatal = is_fatal(name);
  if (!fatal && has_room_for(size * count)) return real(data, size, count, file);
  const std::size_t written = real(data, size, count / 2, file);
  static_cast<void>(std::fflush(file));
  if (fatal) die("write", name);
  errno = ENOSPC;
  return written;
}

int fsync(int descriptor) {
  return reach("sync", name_of(descriptor)) ? next<int(int)>("fsync")(descriptor) : -1;
}

int rename(const char* from, const char* to) noexcept {
  if (is_stuck(from)) return -1;
  if (!reach("rename", from)) return -1;
  const int status = next<int(const char*, const char*)>("rename")(from, to);
  static std::atomic<const char*> line = std::getenv("FAULT_APPEND");
  if (line != nullptr && std::string_view(from) == "worktodo.txt") {
    std::ofstream(from, std::ios::app) << line.exchange(nullptr);
  }
  return status;
}

int link(const char* from, const char* to) noexcept {
  if (is_plain()) return -1;
  return reach("link", to) ? next<int(const char*, const char*)>("link")(from, to) : -1;
}

int remove(const char* path) noexcept {
  if (is_stuck(path)) return -1;
  return reach("remove", path) ? next<int(const char*)>("remove")(path) : -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
