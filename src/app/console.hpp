// Everything that the program says: to a terminal, a pipe or a script, and to the log file. Any
// text may hold a user's, so control characters are escaped here. Any thread may call.
#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/side_thread.hpp"
#include "run/context.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace lehmer {

class Console final : public EventSink {
 public:
  enum class Format { text, json };

  explicit Console(Format format) : format_(format) {}
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  // From here on every line is also appended to this file, with assignment IDs masked. Failure is
  // a warning.
  void open_log(const fs::path& path);

  void report(const Event& event) override;

  // A notice whose line ends are meant as such.
  void paragraph(const std::string& text);

  // A line that only people need, such as a table's heading.
  void heading(const std::string& text);

  // On a terminal the bar stands in for these, and only the log gets them.
  void progress(const Event& event) override;

  // Shown on a terminal only, until the next line.
  void show_bar(const std::string& before, double fraction, const std::string& after) override;

  // For several tests at once, which cannot share one bar. Call it before they start.
  void give_up_bar() { has_bar_ = false; }

  // To standard error, and as an event.
  void warn(const std::string& text) override;
  void error(const std::string& text);

 private:
  [[nodiscard]] std::optional<int> bar_columns() const;
  void complain(std::string_view kind, const std::string& text);
  void print(const Event& event);
  void log(const std::string& text);
  void erase_bar();
  void put(std::FILE* stream, std::string text);

  Format format_;
  std::mutex mutex_;
  SideThread output_thread_;
  SideThread error_thread_;
  std::shared_ptr<spdlog::logger> log_;
  fs::path log_path_;
  bool has_bar_ = true;
  std::size_t bar_length_ = 0;
};

}  // namespace lehmer
