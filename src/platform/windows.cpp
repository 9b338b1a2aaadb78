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

}  // namespace

const int primenet_port = 4;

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

}  // namespace lehmer::platform
