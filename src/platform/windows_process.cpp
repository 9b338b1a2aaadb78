#include <windows.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <system_error>

#include "platform/process.hpp"

namespace lehmer::platform {
namespace {

constexpr DWORD pipe_bytes = 1 << 16;

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

void require_start(BOOL has_worked) {
  if (has_worked) return;
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                          "cannot start a process");
}

struct Pipe {
  Pipe() {
    HANDLE from = nullptr;
    HANDLE to = nullptr;
    require_start(CreatePipe(&from, &to, nullptr, pipe_bytes));
    reader.reset(from);
    writer.reset(to);
  }

  Handle reader;
  Handle writer;
};

Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

// A child that inherited any other handle would keep that file from being renamed.
class InheritedHandles {
 public:
  explicit InheritedHandles(const std::array<Handle, 3>& handles) {
    for (const Handle& handle : handles) {
      if (handle) handles_.at(count_++) = handle.get();
    }
    SIZE_T size = sizeof room_;
    require_start(InitializeProcThreadAttributeList(list(), 1, 0, &size));
    require_start(UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                            handles_.data(), count_ * sizeof(HANDLE), nullptr,
                                            nullptr));
  }
  InheritedHandles(const InheritedHandles&) = delete;
  InheritedHandles& operator=(const InheritedHandles&) = delete;
  ~InheritedHandles() { DeleteProcThreadAttributeList(list()); }

  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room_.data());
  }

 private:
  std::array<HANDLE, 3> handles_{};
  std::size_t count_ = 0;
  std::array<void*, 32> room_{};
};

class CreatedProcess final : public Process {
 public:
  enum class Role { copy, command };

  CreatedProcess(const std::wstring& program, std::wstring command_line, Role role) {
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    const std::array streams{inheritable_copy(input_.reader.get()),
                             inheritable_copy(role == Role::copy ? output_.writer.get() : errors),
                             inheritable_copy(errors)};
    InheritedHandles inherited(streams);
    STARTUPINFOEXW start{};
    start.StartupInfo.cb = sizeof start;
    start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start.StartupInfo.hStdInput = streams[0].get();
    start.StartupInfo.hStdOutput = streams[1].get();
    start.StartupInfo.hStdError = streams[2].get();
    start.lpAttributeList = inherited.list();
    const DWORD group = role == Role::command ? CREATE_NEW_PROCESS_GROUP : 0;
    PROCESS_INFORMATION process{};
    require_start(CreateProcessW(program.c_str(), command_line.data(), nullptr, nullptr, TRUE,
                                 EXTENDED_STARTUPINFO_PRESENT | group, nullptr, nullptr,
                                 &start.StartupInfo, &process));
    CloseHandle(process.hThread);
    process_.reset(process.hProcess);
    output_.writer.reset();
    DWORD mode = PIPE_NOWAIT;
    SetNamedPipeHandleState(input_.writer.get(), &mode, nullptr, nullptr);
  }

  std::size_t write(std::string_view bytes) override {
    DWORD written = 0;
    WriteFile(input_.writer.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &written,
              nullptr);
    return written;
  }

  void close_input() override { input_.writer.reset(); }

  std::string read(std::chrono::milliseconds timeout) override {
    DWORD size = 0;
    if (!PeekNamedPipe(output_.reader.get(), nullptr, 0, nullptr, &size, nullptr) || size == 0) {
      Sleep(static_cast<DWORD>(timeout.count()));
      return "";
    }
    std::string bytes(size, '\0');
    if (!ReadFile(output_.reader.get(), bytes.data(), size, &size, nullptr)) size = 0;
    bytes.resize(size);
    return bytes;
  }

  std::optional<int> exit_code() override {
    DWORD code = 0;
    if (WaitForSingleObject(process_.get(), 0) == WAIT_TIMEOUT) return std::nullopt;
    GetExitCodeProcess(process_.get(), &code);
    return static_cast<int>(std::min<DWORD>(code, 255));  // a crash has a number of 32 bits
  }

  void kill() override { TerminateProcess(process_.get(), 137); }

 private:
  Pipe input_;
  Pipe output_;
  Handle process_;
};

std::wstring widened(const std::string& text) {
  return std::filesystem::path(std::u8string(text.begin(), text.end())).wstring();
}

}  // namespace

std::unique_ptr<Process> start_copy(const std::string& argument) {
  std::wstring program(32768, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  return std::make_unique<CreatedProcess>(program, GetCommandLineW() + widened(" " + argument),
                                          CreatedProcess::Role::copy);
}

// With /s, cmd takes off the outer quotes and leaves the rest.
std::unique_ptr<Process> start_shell_command(const std::string& command) {
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
  return std::make_unique<CreatedProcess>(folder + L"\\cmd.exe",
                                          widened("cmd /d /s /c \"" + command + "\""),
                                          CreatedProcess::Role::command);
}

// It has the name of its file.
void take_name(const char* /*name*/) {}

std::optional<char> next_input_byte() {
  char byte = 0;
  DWORD size = 0;
  ReadFile(GetStdHandle(STD_INPUT_HANDLE), &byte, 1, &size, nullptr);
  return size == 1 ? std::optional(byte) : std::nullopt;
}

}  // namespace lehmer::platform
