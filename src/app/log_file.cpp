#include "app/log_file.hpp"

#include <spdlog/sinks/rotating_file_sink.h>

#include "base/errors.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {

void append_to_log(const fs::path& path, const std::string& text) {
  if (std::error_code absent; exists(path, absent) && !is_regular_file(path, absent)) {
    throw FileError(path.string() + " is not a file");
  }
  try {
    const auto turn = platform::take_turn_to_append(path);
    spdlog::sinks::rotating_file_sink_st file(path.string(), max_log_bytes, old_logs);
    if (text.empty()) return;
    file.set_pattern("%Y-%m-%d %H:%M:%S %v");
    file.log({"", spdlog::level::info, with_ids_masked(printable(text))});
    file.flush();
  } catch (const spdlog::spdlog_ex& cause) {
    throw FileError(cause.what());
  }
}

}  // namespace lehmer
