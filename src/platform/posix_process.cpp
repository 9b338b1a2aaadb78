#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "platform/process.hpp"

namespace lehmer::platform {
namespace {

void require_zero(int error) {
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a process");
}

class Pipe {
 public:
  enum End : std::size_t { reader, writer };

  Pipe() { require_zero(pipe2(ends_.data(), O_CLOEXEC) == 0 ? 0 : errno); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    shut(reader);
    shut(writer);
  }

  int operator[](End end) const { return ends_.at(end); }

  void shut(End end) {
    if (ends_.at(end) >= 0) close(std::exchange(ends_.at(end), -1));
  }

 private:
  std::array<int, 2> ends_{};
};

template <class Object, auto Init, auto Destroy>
struct Initialized {
  Initialized() { require_zero(Init(&object)); }
  Initialized(const Initialized&) = delete;
  Initialized& operator=(const Initialized&) = delete;
  ~Initialized() { Destroy(&object); }

  Object object{};
};

class SpawnedProcess final : public Process {
 public:
  enum class Role { copy, command };

  SpawnedProcess(const char* program, std::vector<std::string> words, Role role) {
    Initialized<posix_spawn_file_actions_t, posix_spawn_file_actions_init,
                posix_spawn_file_actions_destroy>
        files;
    Initialized<posix_spawnattr_t, posix_spawnattr_init, posix_spawnattr_destroy> attributes;
    const int output = role == Role::copy ? output_[Pipe::writer] : STDERR_FILENO;
    require_zero(posix_spawn_file_actions_adddup2(&files.object, input_[Pipe::reader], 0));
    require_zero(posix_spawn_file_actions_adddup2(&files.object, output, 1));
    // A work file that it held open would seem to have a writer.
    require_zero(posix_spawn_file_actions_addclosefrom_np(&files.object, 3));
    if (role == Role::command) {
      require_zero(posix_spawnattr_setflags(&attributes.object, POSIX_SPAWN_SETSID));
    }
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    require_zero(
        posix_spawn(&id_, program, &files.object, &attributes.object, arguments.data(), environ));
    output_.shut(Pipe::writer);
    // The input's other end stays open here, so that a write never raises SIGPIPE.
    fcntl(input_[Pipe::writer], F_SETFL, O_NONBLOCK);
  }

  std::size_t write(std::string_view bytes) override {
    const auto written = ::write(input_[Pipe::writer], bytes.data(), bytes.size());
    return written > 0 ? static_cast<std::size_t>(written) : 0;
  }

  void close_input() override { input_.shut(Pipe::writer); }

  std::string read(std::chrono::milliseconds timeout) override {
    pollfd output{.fd = output_[Pipe::reader], .events = POLLIN, .revents = 0};
    if (poll(&output, 1, static_cast<int>(timeout.count())) <= 0) return "";
    std::array<char, 4096> bytes{};
    const auto size = ::read(output.fd, bytes.data(), bytes.size());
    if (size > 0) return {bytes.data(), static_cast<std::size_t>(size)};
    output_.shut(Pipe::reader);  // from now on poll only waits
    return "";
  }

  // Where SIGCHLD is ignored the code is lost, and counts as a kill.
  std::optional<int> exit_code() override {
    if (int status = SIGKILL; !code_ && waitpid(id_, &status, WNOHANG) != 0) {
      code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return code_;
  }

  void kill() override {
    if (!exit_code()) ::kill(id_, SIGKILL);
  }

 private:
  Pipe input_;
  Pipe output_;
  pid_t id_ = 0;
  std::optional<int> code_;
};

}  // namespace

// The link leads to this very program, even after an upgrade has replaced its file.
std::unique_ptr<Process> start_copy(const std::string& argument) {
  std::vector<std::string> words;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) words.push_back(word);
  words.push_back(argument);
  return std::make_unique<SpawnedProcess>("/proc/self/exe", words, SpawnedProcess::Role::copy);
}

std::unique_ptr<Process> start_shell_command(const std::string& command) {
  return std::make_unique<SpawnedProcess>("/bin/sh", std::vector<std::string>{"sh", "-c", command},
                                          SpawnedProcess::Role::command);
}

void take_name(const char* name) { prctl(PR_SET_NAME, name); }

std::optional<char> next_input_byte() {
  char byte = 0;
  return ::read(STDIN_FILENO, &byte, 1) == 1 ? std::optional(byte) : std::nullopt;
}

}  // namespace lehmer::platform
