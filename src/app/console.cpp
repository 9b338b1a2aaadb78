#include "app/console.hpp"

#include <limits>

#include "app/log_file.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"
#include "platform/platform.hpp"

namespace lehmer {

Console::~Console() { erase_bars(); }

void Console::open_log(const fs::path& path) {
  try {
    append_to_log(path, "");
    const std::scoped_lock lock(mutex_);
    log_path_ = path;
  } catch (const FileError& cause) {
    warn(std::string("there will be no log: ") + cause.what());
  }
}

void Console::add_listener(Listener& listener) {
  const std::scoped_lock lock(listeners_mutex_);
  listeners_.push_back(&listener);
}

void Console::remove_listener(Listener& listener) {
  const std::scoped_lock lock(listeners_mutex_);
  std::erase(listeners_, &listener);
}

void Console::settle_listeners() {
  const std::scoped_lock lock(listeners_mutex_);
  for (Listener* listener : listeners_) listener->settle();
}

void Console::say(const Message& message) {
  show(message);
  const std::scoped_lock lock(listeners_mutex_);
  for (Listener* listener : listeners_) listener->hear(message);
}

void Console::show(const Message& message) {
  const auto& [form, event, fraction, news] = message;
  if (format_ != Format::relay && (form == Form::recorded || form == Form::news)) return;
  const std::scoped_lock lock(mutex_);
  if (format_ == Format::relay) return put(stdout, message.encode());
  if (form == Form::warning || form == Form::error) return complain(event);
  if (form == Form::bar) {
    if (const auto columns = bar_columns()) {
      put(stdout,
          bars_.update(event.kind, fraction, event.text, {*columns, platform::terminal_rows()}));
    }
  } else if (form != Form::heading || format_ == Format::text) {
    log(event.text);
    if (form != Form::progress || !bar_columns()) print(event);
  }
}

void Console::paragraph(const std::string& text) {
  if (format_ == Format::json) return notice(text);
  for (std::string_view rest = text; !rest.empty();) {
    const auto line = take_text_line(rest);
    notice(std::string(line.substr(0, line.find('\n'))));
  }
}

std::optional<int> Console::bar_columns() const {
  return format_ == Format::text ? platform::terminal_columns() : std::nullopt;
}

void Console::complain(const Event& event) {
  const auto line = fmt::format("{}: {}", event.kind, event.text);
  log(line);
  erase_bars();
  put(stderr, fmt::format("{}: {}\n", program_name, printable(line)));
  if (format_ == Format::json) print(event);
}

void Console::print(const Event& event) {
  erase_bars();
  put(stdout, (format_ == Format::json ? json_line(event) : printable(event.text)) + "\n");
}

// The log goes on when the disk has room again. A try that fails may take 50 ms.
void Console::log(const std::string& text) {
  if (!log_path_ || (since_log_failed_ && since_log_failed_->seconds() < 1)) return;
  try {
    append_to_log(*log_path_, text);
  } catch (const FileError& cause) {
    if (std::exchange(since_log_failed_, Stopwatch{})) return;
    put(stderr, fmt::format("{}: warning: the log misses lines: {}\n", program_name,
                            printable(cause.what())));
  }
}

void Console::erase_bars() {
  if (bars_.are_shown()) put(stdout, bars_.erase(bar_columns().value_or(1)));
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
