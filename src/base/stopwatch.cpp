#include "base/stopwatch.hpp"

#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

namespace lehmer {
namespace {

class RunningClock {
 public:
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds beat{0.1};

  // Never destroyed, since its thread runs to the end of the process.
  static RunningClock& instance() {
    static auto* const clock = new RunningClock;
    return *clock;
  }

  void start_beating() {
    const std::scoped_lock lock(mutex_);
    last_look_ = std::chrono::steady_clock::now();
    std::thread([this] {
      for (;; std::this_thread::sleep_for(beat)) look();
    }).detach();
  }

  // Whichever thread is first after a suspension finds the gap.
  double look() {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (last_look_) {
      if (const Seconds gap = now - *last_look_; gap > 5 * beat) suspended_ += gap - beat;
      last_look_ = now;
    }
    return (Seconds(now - start_) - suspended_).count();
  }

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<std::chrono::steady_clock::time_point> last_look_;
  Seconds suspended_{0};
};

}  // namespace

void discount_suspensions() { RunningClock::instance().start_beating(); }

double Stopwatch::now() { return RunningClock::instance().look(); }

}  // namespace lehmer
