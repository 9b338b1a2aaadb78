#include <conio.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <forward_list>
#include <system_error>
#include <vector>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "platform/platform.hpp"

namespace lehmer::platform {
namespace {

constexpr double seconds_of_patience = 1;

std::atomic<bool> stop_flag{false};

BOOL WINAPI on_console_event(DWORD event) {
  stop_flag = true;
  // After any other event Windows ends the process as soon as this thread returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

// Opens the file and closes it again.
std::error_code touch(const fs::path& file, DWORD sharing, DWORD creation, DWORD attributes) {
  HANDLE handle =
      CreateFileW(file.c_str(), GENERIC_READ, sharing, nullptr, creation, attributes, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return last_error();
  CloseHandle(handle);
  return {};
}

// Windows cannot ask about a lock without taking it, which would turn a real taker away. So each
// byte has a sign, which its holder locks too, and only that is asked about.
constexpr std::uint64_t sign_of(std::uint64_t offset) { return offset + (1ULL << 40); }

class LockableFile final : public ByteLock {
 public:
  LockableFile(const fs::path& path, DWORD access, DWORD creation)
      : handle_(CreateFileW(path.c_str(), access,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            creation, FILE_ATTRIBUTE_NORMAL, nullptr)) {}
  LockableFile(const LockableFile&) = delete;
  LockableFile& operator=(const LockableFile&) = delete;
  ~LockableFile() override {
    // Closing alone frees them only in time.
    for (OVERLAPPED& place : held_) UnlockFileEx(handle_, 0, 1, 0, &place);
    if (handle_ != INVALID_HANDLE_VALUE) CloseHandle(handle_);
  }

  // ERROR_LOCK_VIOLATION if the byte is taken.
  std::error_code lock(DWORD flags, std::uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    if (handle_ == INVALID_HANDLE_VALUE || !LockFileEx(handle_, flags, 0, 1, 0, &place)) {
      return last_error();
    }
    held_.push_front(place);
    return {};
  }

 private:
  std::forward_list<OVERLAPPED> held_;
  HANDLE handle_;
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
const char* const kept_checkpoint_suffix = ".cls";
const char* const nvml_file = "nvml.dll";

// A stream that a process starts without keeps its number here.
void open_standard_streams() {}

void catch_stop_signals() { SetConsoleCtrlHandler(on_console_event, TRUE); }

void request_stop() { stop_flag = true; }

bool stop_requested() { return stop_flag; }

void stop_if_pipe(std::FILE* stream) {
  const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  if (GetFileType(handle) == FILE_TYPE_PIPE) stop_flag = true;
}

std::optional<int> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen)) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

int terminal_rows() {
  HANDLE console = GetStdHandle(STD_OUTPUT_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  DWORD mode = 0;
  const bool has_codes = GetConsoleScreenBufferInfo(console, &screen) &&
                         GetConsoleMode(console, &mode) &&
                         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  return has_codes ? screen.srWindow.Bottom - screen.srWindow.Top + 1 : 1;
}

std::string host_name() {
  std::array<char, 256> name{};
  DWORD size = name.size();
  GetComputerNameA(name.data(), &size);
  return name.data();
}

std::optional<fs::path> user_cache_folder() {
  if (const wchar_t* folder = _wgetenv(L"LOCALAPPDATA")) return folder;
  return std::nullopt;
}

bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }

// NTFS journals names.
void sync_folder_of(const fs::path& /*path*/) {}

// Any reader stands in the way for a moment: --status, AutoPrimeNet, a virus scanner.
void rename_synced(const fs::path& from, const fs::path& to) {
  std::error_code absent;
  const auto size = file_size(to, absent);
  const Stopwatch waited;
  while (
      !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    const auto error = last_error();
    const bool is_in_use =
        error.value() == ERROR_ACCESS_DENIED || error.value() == ERROR_SHARING_VIOLATION;
    Sleep(10);
    // What a writer has added meanwhile must not be overwritten unread.
    if (!is_in_use || waited.seconds() > seconds_of_patience || writers_of(from) == Writers::some ||
        writers_of(to) == Writers::some || file_size(to, absent) != size) {
      throw FileError("cannot rename " + from.string() + " to " + to.string() + ": " +
                      error.message());
    }
  }
}

bool rename_if_free(const fs::path& from, const fs::path& to) {
  if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_WRITE_THROUGH)) return true;
  if (GetLastError() == ERROR_ALREADY_EXISTS) return false;
  rename_synced(from, to);
  return true;
}

// Rights are an access list here, and `most` has no part in them.
std::FILE* create_like(const fs::path& file, const fs::path& model, fs::perms /*most*/) {
  DWORD size = 0;
  GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> rights(size);
  const bool has_model = size != 0 && GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION,
                                                       rights.data(), size, &size);
  SECURITY_ATTRIBUTES security{sizeof security, has_model ? rights.data() : nullptr, FALSE};
  HANDLE handle = CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                              &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    errno = last_error().default_error_condition().value();
    return nullptr;
  }
  return _fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_APPEND), "ab");
}

fs::perms usual_permissions() { return fs::perms::all; }

bool share_a_disk(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return exists(one, absent) && exists(other, absent) &&
         canonical(one, absent).root_name() == canonical(other, absent).root_name();
}

Writers writers_of(const fs::path& file) {
  const auto error = touch(file, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, 0);
  if (!error) return Writers::none;
  return error.value() == ERROR_SHARING_VIOLATION ? Writers::some : Writers::unknown;
}

// Not a link: its removal may be put off for as long as the anchor is open.
std::error_code create_marked(const fs::path& file, const fs::path& /*anchor*/) {
  return touch(file, FILE_SHARE_READ, CREATE_NEW, FILE_ATTRIBUTE_SYSTEM);
}

bool is_marked(const fs::path& file, const fs::path& /*anchor*/) {
  const DWORD attributes = GetFileAttributesW(file.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_SYSTEM) != 0;
}

std::tm local_time(std::time_t time) {
  std::tm parts{};
  localtime_s(&parts, &time);
  return parts;
}

std::unique_ptr<ByteLock> try_lock_byte(const fs::path& file, std::uint64_t offset) {
  auto lock = std::make_unique<LockableFile>(file, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  auto error = lock->lock(LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, offset);
  if (error.value() == ERROR_LOCK_VIOLATION) return nullptr;
  if (!error) error = lock->lock(LOCKFILE_EXCLUSIVE_LOCK, sign_of(offset));
  if (error) throw FileError("cannot lock " + file.string() + ": " + error.message());
  return lock;
}

// An append is a seek and then a write. The byte lies past any end, since a lock bars writes.
std::unique_ptr<ByteLock> take_turn_to_append(const fs::path& file) {
  auto lock = std::make_unique<LockableFile>(file, GENERIC_READ, OPEN_EXISTING);
  const Stopwatch waited;
  while (const auto error =
             lock->lock(LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 1ULL << 50)) {
    if (error.value() != ERROR_LOCK_VIOLATION || waited.seconds() > seconds_of_patience) {
      return nullptr;
    }
    Sleep(1);
  }
  return lock;
}

bool is_byte_locked(const fs::path& file, std::uint64_t offset) {
  LockableFile reader(file, GENERIC_READ, OPEN_EXISTING);
  return reader.lock(LOCKFILE_FAIL_IMMEDIATELY, sign_of(offset)).value() == ERROR_LOCK_VIOLATION;
}

std::unique_ptr<Keyboard> open_keyboard() { return std::make_unique<ConsoleKeys>(); }

}  // namespace lehmer::platform
