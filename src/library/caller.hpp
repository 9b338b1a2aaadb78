// The program that has called the library, for the length of one call. Any thread may report to it,
// but its callbacks run only on its own thread, whenever the work there asks whether to stop.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/stopwatch.hpp"
#include "lehmer.h"
#include "run/context.hpp"

namespace lehmer::library {

class Caller final : public EventSink {
 public:
  explicit Caller(const lehmer_options& options) : options_(options) {}

  void report(const Event& event) override;
  void warn(const std::string& text) override { post({true, text}); }
  void progress(const Event& /*event*/) override {}
  void show_bar(const std::string& before, double fraction, const std::string& after) override;

  void advance_to(double fraction) { fraction_ = fraction; }

  // Hands over what is due. True from a cancellation on.
  bool poll();
  void throw_if_cancelled();

  // Both give `progress` a call, however short the work is. The second is too late to cancel.
  void announce_start();
  void announce_end();

  // Hands over the last messages. No callback runs after this.
  void close();

  // The proof that a test has reported, if any.
  [[nodiscard]] std::string proof_file();

 private:
  struct Message {
    bool is_warning;
    std::string text;
  };

  void post(Message message);
  void deliver_messages();
  void deliver_progress();

  lehmer_options options_;
  std::atomic<std::thread::id> thread_ = std::this_thread::get_id();
  std::atomic<double> fraction_ = 0;
  std::atomic<bool> is_cancelled_ = false;
  Stopwatch since_progress_;

  std::mutex mutex_;  // for the rest
  std::vector<Message> messages_;
  std::string proof_file_;
};

// One call. Its Caller is shared, since a thread that is stuck in a hung GPU may outlive it.
class Call {
 public:
  explicit Call(const lehmer_options& options) : caller_(std::make_shared<Caller>(options)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { caller_->close(); }

  Caller* operator->() const { return caller_.get(); }

  // With no files, unless there is a folder.
  [[nodiscard]] RunContext context(const fs::path& folder = {}) const;

 private:
  std::shared_ptr<Caller> caller_;
};

inline constexpr const char* cancelled = "the call was cancelled";

}  // namespace lehmer::library
