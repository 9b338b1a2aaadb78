#include "library/caller.hpp"

#include <utility>

namespace lehmer::library {

void Caller::report(const Event& event) {
  post({false, event.text});
  for (const auto& [name, value] : event.fields) {
    if (event.kind != "proof" || name != "file") continue;
    const std::scoped_lock lock(mutex_);
    proof_file_ = std::get<std::string>(value);
  }
}

void Caller::show_bar(const std::string& /*before*/, double fraction,
                      const std::string& /*after*/) {
  advance_to(fraction);
}

bool Caller::poll() {
  constexpr double seconds_between_progress = 0.1;
  if (thread_ == std::this_thread::get_id()) {
    deliver_messages();
    if (since_progress_.seconds() >= seconds_between_progress) deliver_progress();
  }
  return is_cancelled_;
}

void Caller::throw_if_cancelled() {
  if (poll()) throw Interrupted(cancelled);
}

void Caller::announce_start() {
  deliver_progress();
  throw_if_cancelled();
}

void Caller::announce_end() {
  advance_to(1);
  deliver_progress();
}

void Caller::close() {
  deliver_messages();
  thread_ = std::thread::id();
}

std::string Caller::proof_file() {
  const std::scoped_lock lock(mutex_);
  return proof_file_;
}

void Caller::post(Message message) {
  if (options_.message == nullptr) return;
  const std::scoped_lock lock(mutex_);
  messages_.push_back(std::move(message));
}

// A callback in C++ may throw, and that counts as a cancellation: destructors poll too.
void Caller::deliver_messages() {
  std::unique_lock lock(mutex_);
  const auto due = std::exchange(messages_, {});
  lock.unlock();
  try {
    for (const auto& [is_warning, text] : due) {
      options_.message(is_warning ? 1 : 0, text.c_str(), options_.user);
    }
  } catch (...) {
    is_cancelled_ = true;
  }
}

void Caller::deliver_progress() {
  if (options_.progress == nullptr || is_cancelled_) return;
  try {
    is_cancelled_ = options_.progress(fraction_, options_.user) != 0;
  } catch (...) {
    is_cancelled_ = true;
  }
  since_progress_ = {};
}

RunContext Call::context(const fs::path& folder) const {
  static const TimingStore timings = TimingStore::in_memory();
  return {*caller_, [caller = caller_] { return caller->poll(); }, folder, timings};
}

}  // namespace lehmer::library
