#include "app/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

// Whoever has an ID can report under it. A mistyped one is nearly as good, and a factor, which
// follows a slash, is none.
std::string with_ids_masked(std::string text) {
  constexpr std::string_view hex = "0123456789ABCDEFabcdef";
  constexpr std::size_t shown = 4;
  for (auto start = text.find_first_of(hex); start != std::string::npos;) {
    const auto end = std::min(text.find_first_not_of(hex, start), text.size());
    const auto size = end - start;
    const bool is_factor =
        start > 0 && text[start - 1] == '/' && is_digits(text.substr(start, size));
    if (20 <= size && size <= 48 && !is_factor) {
      text.replace(start + shown, size - shown, size - shown, '*');
    }
    start = text.find_first_of(hex, end);
  }
  return text;
}

std::string to_json(const Event& event) {
  nlohmann::ordered_json object{{"event", event.kind}};
  for (const auto& field : event.fields) {
    std::visit([&](const auto& value) { object[std::string(field.first)] = value; }, field.second);
  }
  return object.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

Console::~Console() { erase_bar(); }

void Console::open_log(const fs::path& path) {
  if (std::error_code absent; exists(path, absent) && !is_regular_file(path, absent)) {
    return warn("there will be no log: " + path.string() + " is not a file");
  }
  try {
    auto logger = std::make_shared<spdlog::logger>(
        program_name, std::make_shared<spdlog::sinks::basic_file_sink_st>(path.string()));
    logger->set_pattern("%Y-%m-%d %H:%M:%S %v");
    // Called with the mutex held. The log goes on when the disk has room again.
    logger->set_error_handler([this, warned = false](const std::string& cause) mutable {
      if (std::exchange(warned, true)) return;
      put(stderr,
          fmt::format("{}: warning: the log misses lines: {}\n", program_name, printable(cause)));
    });
    logger->flush_on(spdlog::level::info);
    const std::scoped_lock lock(mutex_);
    log_ = std::move(logger);
    log_path_ = path;
  } catch (const spdlog::spdlog_ex& cause) {
    warn(std::string("there will be no log: ") + cause.what());
  }
}

void Console::report(const Event& event) {
  const std::scoped_lock lock(mutex_);
  log(event.text);
  print(event);
}

void Console::paragraph(const std::string& text) {
  if (format_ == Format::json) return notice(text);
  for (std::string_view rest = text; !rest.empty();) {
    const auto line = take_text_line(rest);
    notice(std::string(line.substr(0, line.find('\n'))));
  }
}

void Console::heading(const std::string& text) {
  if (format_ == Format::text) report({"", text});
}

void Console::progress(const Event& event) {
  const std::scoped_lock lock(mutex_);
  log(event.text);
  if (!bar_columns()) print(event);
}

void Console::show_bar(const std::string& before, double fraction, const std::string& after) {
  const auto columns = bar_columns();
  if (!columns) return;
  // The last column stays free: a line that wraps cannot be redrawn.
  const int room = *columns - 1;
  const int cells = std::min(room - static_cast<int>(before.size() + after.size()) - 4, 40);
  std::string line = before + " " + after;
  if (cells >= 5) {
    const auto done = static_cast<std::size_t>(fraction * cells);
    line = fmt::format("{} [{:-<{}}] {}", before, std::string(done, '#'), cells, after);
  }
  const std::scoped_lock lock(mutex_);
  bar_length_ = std::min(std::max(line.size(), bar_length_), static_cast<std::size_t>(room));
  line.resize(bar_length_, ' ');
  put(stdout, "\r" + line);
}

void Console::warn(const std::string& text) { complain("warning", text); }

void Console::error(const std::string& text) { complain("error", text); }

std::optional<int> Console::bar_columns() const {
  return format_ == Format::text && has_bar_ ? platform::terminal_columns() : std::nullopt;
}

void Console::complain(std::string_view kind, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto line = fmt::format("{}: {}", kind, text);
  log(line);
  erase_bar();
  put(stderr, fmt::format("{}: {}\n", program_name, printable(line)));
  if (format_ == Format::json) print({std::string(kind), line, {{"message", text}}});
}

void Console::print(const Event& event) {
  erase_bar();
  put(stdout, (format_ == Format::json ? to_json(event) : printable(event.text)) + "\n");
}

void Console::log(const std::string& text) {
  if (!log_) return;
  const auto turn = platform::take_turn_to_append(log_path_);
  log_->log(spdlog::level::info, spdlog::string_view_t(with_ids_masked(printable(text))));
}

void Console::erase_bar() {
  if (bar_length_ == 0) return;
  // To the end of the line, where the terminal may have echoed a ^C.
  const auto columns = static_cast<std::size_t>(bar_columns().value_or(1));
  put(stdout, "\r" + std::string(columns - 1, ' ') + "\r");
  bar_length_ = 0;
}

// A closed terminal or pipe stops the test. No other failure is worth that. One that takes nothing
// holds the test up, but not its stop.
void Console::put(std::FILE* stream, std::string text) {
  const auto write = [stream, text = std::move(text)] {
    const bool is_short = std::fwrite(text.data(), 1, text.size(), stream) != text.size();
    if (std::fflush(stream) != 0 || is_short) platform::stop_if_pipe(stream);
  };
  (stream == stdout ? output_thread_ : error_thread_)
      .run(write, {.seconds = std::numeric_limits<double>::infinity(), .seconds_after_stop = 0.5},
           platform::stop_requested);
}

}  // namespace lehmer
