// --on-result and --on-error: the user's commands, run one at a time beside the work. An event gets
// to them as JSON on standard input, so that nothing in it can reach a shell.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "app/console.hpp"
#include "platform/process.hpp"

namespace lehmer {

// Empty for none.
struct HookCommands {
  std::string on_result;
  std::string on_error;
};

class Hooks final : Console::Listener {
 public:
  Hooks(HookCommands commands, Console& console);
  Hooks(const Hooks&) = delete;
  Hooks& operator=(const Hooks&) = delete;
  ~Hooks() override;

 private:
  struct Call {
    bool is_for_result;
    std::string input;
  };

  void hear(const Message& message) override;
  void settle() override;
  void serve();
  void run(const Call& call);
  bool is_out_of_time();

  HookCommands commands_;
  Console& console_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Call> calls_;  // with the one that is running
  std::size_t left_out_ = 0;
  bool is_closed_ = false;
  std::optional<Stopwatch> since_stop_;
  std::vector<std::unique_ptr<platform::Process>> overdue_;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace lehmer
