// The seam through which tests spoil a program's files. Linked into it, these stand in front of the
// C library's functions, and the environment says what they do:
//
//   FAULT_KILL_AT=n    SIGKILL at the n-th step that changes a file, or half-way through a write
//   FAULT_FULL=path    while that path exists, the disk is full
//   FAULT_FROZEN=path  while that path exists, the disk is read-only
//
// With the first, standard error tells of each checkpoint that is begun, and of the fatal step.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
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
  if (!fatal && !is_on("FAULT_FULL", ENOSPC)) return real(data, size, count, file);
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
  return reach("rename", from) ? next<int(const char*, const char*)>("rename")(from, to) : -1;
}

int link(const char* from, const char* to) noexcept {
  return reach("link", to) ? next<int(const char*, const char*)>("link")(from, to) : -1;
}

int remove(const char* path) noexcept {
  return reach("remove", path) ? next<int(const char*)>("remove")(path) : -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
