#include "app/hooks.hpp"

#include "platform/platform.hpp"

namespace lehmer {

Hooks::Hooks(HookCommands commands, Console& console)
    : commands_(std::move(commands)), console_(console) {
  console_.add_listener(*this);
}

Hooks::~Hooks() {
  console_.remove_listener(*this);
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

// A work file of bad lines must not keep a mailer busy for hours.
void Hooks::hear(const Message& message) {
  using Form = Message::Form;
  constexpr std::size_t most_waiting = 100;
  const bool is_result = message.form == Form::recorded;
  if (!is_result && message.form != Form::warning && message.form != Form::error) return;
  if ((is_result ? commands_.on_result : commands_.on_error).empty()) return;
  Call call{is_result, json_line(message.event) + "\n"};
  const std::scoped_lock lock(mutex_);
  if (message.form == Form::warning && calls_.size() >= most_waiting) {
    ++left_out_;
  } else {
    calls_.push_back(std::move(call));
  }
  changed_.notify_all();
}

void Hooks::settle() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(10), [this] { return calls_.empty(); });
}

// What it says here must not lead to another call.
void Hooks::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !calls_.empty() || is_closed_; });
    if (calls_.empty()) return;
    const Call call = calls_.front();
    lock.unlock();
    const bool is_late = is_out_of_time();
    if (!is_late) run(call);
    lock.lock();
    calls_.pop_front();
    left_out_ += is_late ? 1 : 0;
    if (calls_.empty() && left_out_ != 0) {
      console_.show(Console::warning(
          fmt::format("{} events did not get to --on-result or --on-error, which could not keep up",
                      std::exchange(left_out_, 0))));
    }
    changed_.notify_all();
  }
}

// From a request to stop, they have ten seconds in all.
bool Hooks::is_out_of_time() {
  if (!since_stop_ && platform::stop_requested()) since_stop_.emplace();
  return since_stop_ && since_stop_->seconds() > 10;
}

void Hooks::run(const Call& call) {
  const auto complain = [&](const std::string& text) {
    console_.show(Console::warning(fmt::format(
        "the command of {} {}", call.is_for_result ? "--on-result" : "--on-error", text)));
  };
  std::erase_if(overdue_, [](const auto& process) { return process->exit_code().has_value(); });
  try {
    auto process = platform::start_shell_command(call.is_for_result ? commands_.on_result
                                                                    : commands_.on_error);
    process->write(call.input);
    process->close_input();
    for (const Stopwatch running; !process->exit_code();) {
      if (running.seconds() > 60 || is_out_of_time()) {
        overdue_.push_back(std::move(process));
        return complain("is still running, and is left to itself");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    if (const int code = *process->exit_code(); code != 0) {
      complain(fmt::format("has failed with the code {}", code));
    }
  } catch (const std::system_error& cause) {
    complain(fmt::format("has not run: {}", cause.what()));
  }
}

}  // namespace lehmer
