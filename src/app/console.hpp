// Everything that the program says: to a terminal, a pipe or a script, and to the log file. Any
// text may hold a user's, so control characters are escaped here. Any thread may call.
#pragma once

#include <cstdio>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "app/bars.hpp"
#include "app/message.hpp"
#include "base/side_thread.hpp"

namespace lehmer {

class Console final : public EventSink {
 public:
  // The last is that of a card's process, which leaves the rest to its parent's console.
  enum class Format { text, json, relay };

  // It must not say anything from within these calls.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void hear(const Message& message) = 0;
    virtual void settle() {}  // the process is about to end
  };

  explicit Console(Format format) : format_(format) {}
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  [[nodiscard]] Format format() const { return format_; }

  // From here on every line is also appended to this file. Failure is a warning.
  void open_log(const fs::path& path);

  void add_listener(Listener& listener);
  void remove_listener(Listener& listener);
  void settle_listeners();

  void say(const Message& message);

  // The same, but no listener hears of it.
  void show(const Message& message);

  void report(const Event& event) override { say({Form::report, event}); }

  // A notice whose line ends are meant as such.
  void paragraph(const std::string& text);

  // To standard output, as it is. Its maker has escaped whatever is a user's.
  void write_document(const std::string& text) { put(stdout, text); }

  // A line that only people need, such as a table's heading.
  void heading(const std::string& text) { say({Form::heading, {"", text}}); }

  // On a terminal the bar stands in for these, and only the log gets them.
  void progress(const Event& event) override { say({Form::progress, event}); }

  // Shown on a terminal only, until the next line.
  void show_bar(const std::string& before, double fraction, const std::string& after) override {
    say({Form::bar, {before, after}, fraction});
  }

  // To standard error, and as an event.
  static Message warning(const std::string& text) {
    return {Form::warning, {"warning", text, {{"message", text}}}};
  }
  void warn(const std::string& text) override { say(warning(text)); }
  void error(const std::string& text) { say({Form::error, {"error", text, {{"message", text}}}}); }

  void tell(CardNews news) { say({.form = Form::news, .news = std::move(news)}); }

 private:
  using Form = Message::Form;

  [[nodiscard]] std::optional<int> bar_columns() const;
  void complain(const Event& event);
  void print(const Event& event);
  void log(const std::string& text);
  void erase_bars();
  void put(std::FILE* stream, std::string text);

  Format format_;
  std::mutex mutex_;
  SideThread output_thread_;
  SideThread error_thread_;
  std::optional<fs::path> log_path_;
  std::optional<Stopwatch> since_log_failed_;
  Bars bars_;
  std::recursive_mutex listeners_mutex_;  // a lack of memory may end the process from within
  std::vector<Listener*> listeners_;
};

}  // namespace lehmer
