// All that a run has of the world: somewhere to report, a request to stop, and a folder.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/errors.hpp"
#include "engine/choice/factory.hpp"

namespace lehmer {

// One thing that happened: a line for people, and the same facts for scripts.
struct Event {
  using Value = std::variant<std::string, std::int64_t, double, bool>;

  std::string kind;
  std::string text;
  std::vector<std::pair<std::string_view, Value>> fields{};
};

// Any thread may call.
class EventSink {
 public:
  virtual ~EventSink() = default;

  virtual void report(const Event& event) = 0;
  virtual void warn(const std::string& text) = 0;

  // Two views of work that is under way: an event now and then, and a bar many times a second.
  virtual void progress(const Event& event) = 0;
  virtual void show_bar(const std::string& before, double fraction, const std::string& after) = 0;

  void notice(const std::string& text) { report({"notice", text, {{"message", text}}}); }

  // Unless this very text has been given before.
  void notice_once(const std::string& text) {
    if (is_new(text)) notice(text);
  }
  void warn_once(const std::string& text) {
    if (is_new(text)) warn(text);
  }

 private:
  bool is_new(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    return given_once_.insert(text).second;
  }

  std::mutex mutex_;
  std::set<std::string> given_once_;
};

inline Warn warn_on(EventSink& events) {
  return [&events](const std::string& text) { events.warn(text); };
}

struct RunContext {
  [[nodiscard]] fs::path file(const fs::path& name) const {
    return (folder / name).lexically_normal();
  }

  // Throws DeviceUnavailable if the request needs a GPU that is not there.
  [[nodiscard]] std::shared_ptr<EngineFactory> make_factory(const EngineRequest& request) const {
    const auto notify = [sink = &events](const std::string& text) { sink->notice_once(text); };
    return std::make_shared<EngineFactory>(request, FactoryContext{timings, folder, stop, notify});
  }

  EventSink& events;
  StopToken stop;
  fs::path folder;
  TimingStore timings{std::nullopt};
};

}  // namespace lehmer
