#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "base/errors.hpp"
#include "platform/platform.hpp"

namespace lehmer::platform {
namespace {

std::atomic<bool> stop_flag{false};
static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler sets it");

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

const int primenet_port = 8;

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_flag = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) sigaction(signal, &action, nullptr);

  // nohup ignores SIGHUP so that the run outlives its terminal.
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool stop_requested() { return stop_flag; }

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
  const auto folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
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

}  // namespace lehmer::platform
