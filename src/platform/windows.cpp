#include <conio.h>
#include <io.h>
#include <windows.h>

#include <atomic>
#include <cstdlib>
#include <system_error>

#include "base/errors.hpp"
#include "platform/platform.hpp"

namespace lehmer::platform {
namespace {

std::atomic<bool> stop_flag{false};

BOOL WINAPI on_console_event(DWORD event) {
  stop_flag = true;
  // After any other event Windows ends the process as soon as this thread returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

class LockableFile final : public ByteLock {
 public:
  LockableFile(const std::filesystem::path& path, DWORD access, DWORD creation)
      : handle_(CreateFileW(path.c_str(), access,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            creation, FILE_ATTRIBUTE_NORMAL, nullptr)) {}
  LockableFile(const LockableFile&) = delete;
  LockableFile& operator=(const LockableFile&) = delete;
  ~LockableFile() override {
    if (handle_ == INVALID_HANDLE_VALUE) return;
    UnlockFileEx(handle_, 0, 1, 0, &place_);  // closing alone frees it only in time
    CloseHandle(handle_);
  }

  // ERROR_SUCCESS, ERROR_LOCK_VIOLATION if the byte is taken, or another cause.
  DWORD lock(DWORD flags, std::uint64_t offset) {
    place_.Offset = static_cast<DWORD>(offset);
    place_.OffsetHigh = static_cast<DWORD>(offset >> 32);
    const bool locked = handle_ != INVALID_HANDLE_VALUE &&
                        LockFileEx(handle_, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place_);
    return locked ? ERROR_SUCCESS : GetLastError();
  }

 private:
  HANDLE handle_;
  OVERLAPPED place_{};
};

class ConsoleKeys final : public Keyboard {
 public:
  std::optional<char> next_key(std::chrono::milliseconds timeout) override {
    if (_kbhit() != 0) return static_cast<char>(_getch());
    Sleep(static_cast<DWORD>(timeout.count()));
    return std::nullopt;
  }
};

}  // namespace

const int primenet_port = 4;
const bool can_replace_open_file = false;
const char* const kept_checkpoint_suffix = ".cls";

void catch_stop_signals() { SetConsoleCtrlHandler(on_console_event, TRUE); }

bool stop_requested() { return stop_flag; }

std::optional<int> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen)) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const wchar_t* folder = _wgetenv(L"LOCALAPPDATA")) return folder;
  return std::nullopt;
}

bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }

// NTFS journals names.
void sync_folder_of(const std::filesystem::path& /*path*/) {}

void rename_synced(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (!MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    const auto cause = std::system_category().message(static_cast<int>(GetLastError()));
    throw FileError("cannot rename " + from.string() + " to " + to.string() + ": " + cause);
  }
}

std::tm local_time(std::time_t time) {
  std::tm parts{};
  localtime_s(&parts, &time);
  return parts;
}

std::unique_ptr<ByteLock> try_lock_byte(const std::filesystem::path& file, std::uint64_t offset) {
  auto lock = std::make_unique<LockableFile>(file, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  const DWORD error = lock->lock(LOCKFILE_EXCLUSIVE_LOCK, offset);
  if (error == ERROR_SUCCESS) return lock;
  if (error == ERROR_LOCK_VIOLATION) return nullptr;
  throw FileError("cannot lock " + file.string() + ": " +
                  std::system_category().message(static_cast<int>(error)));
}

// Windows cannot ask without taking, so this holds a free byte for an instant.
bool is_byte_locked(const std::filesystem::path& file, std::uint64_t offset) {
  return LockableFile(file, GENERIC_READ, OPEN_EXISTING).lock(0, offset) == ERROR_LOCK_VIOLATION;
}

std::unique_ptr<Keyboard> open_keyboard() { return std::make_unique<ConsoleKeys>(); }

}  // namespace lehmer::platform
