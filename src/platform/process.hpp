// Other processes that this one starts: posix_process.cpp or windows_process.cpp supplies it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lehmer::platform {

// Its standard input is a pipe from here. The destructor closes that, and does not end it.
class Process {
 public:
  virtual ~Process() = default;

  // Never waits, and raises no signal. Returns how many bytes went into the pipe, which holds 64
  // KiB.
  virtual std::size_t write(std::string_view bytes) = 0;
  virtual void close_input() = 0;

  // Some of its standard output, if that comes here and any does within the time.
  virtual std::string read(std::chrono::milliseconds timeout) = 0;

  // Nothing while it runs. A signal that has ended it counts as 128 plus its number.
  virtual std::optional<int> exit_code() = 0;
  virtual void kill() = 0;
};

// Both throw std::system_error. The first starts this program again, with one more argument, and
// takes its output. The output of the second goes to standard error, and Ctrl-C does not reach it.
std::unique_ptr<Process> start_copy(const std::string& argument);
std::unique_ptr<Process> start_shell_command(const std::string& command);

// For a copy: gives it the name under which the system lists programs.
void take_name(const char* name);

// Waits for it, holding no lock that would keep the process from ending. Nothing at the end.
std::optional<char> next_input_byte();

}  // namespace lehmer::platform
