// Runs Jacobi checks on other threads while the test goes on.
#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "base/side_thread.hpp"
#include "base/stopwatch.hpp"
#include "kinds/ll/checks.hpp"
#include "run/state.hpp"

namespace lehmer {

class JacobiChecks {
 public:
  struct Verdict {
    std::shared_ptr<const TestState> state;
    bool passed;
    double seconds;
  };

  void start(std::shared_ptr<const TestState> state) {
    running_.push_back(run_detached([state = std::move(state)] {
      const Stopwatch stopwatch;
      const bool passed = passes_jacobi(*state);
      return Verdict{state, passed, stopwatch.seconds()};
    }));
    since_start_ = {};
  }

  [[nodiscard]] bool is_idle() const { return running_.empty(); }

  // Not before `least_seconds` after the last start, nor so often as to take over 5% of a core.
  [[nodiscard]] bool is_due(double least_seconds) const {
    return is_idle() && since_start_.seconds() >= std::max(least_seconds, 20 * last_seconds_);
  }

  // The verdict of the oldest check, if it comes within `patience`.
  std::optional<Verdict> take(std::chrono::milliseconds patience) {
    if (is_idle() || running_.front().wait_for(patience) != std::future_status::ready) return {};
    Verdict verdict = running_.front().get();
    running_.pop_front();
    last_seconds_ = verdict.seconds;
    return verdict;
  }

  void abandon_all() { running_.clear(); }

 private:
  std::deque<std::future<Verdict>> running_;
  Stopwatch since_start_;
  double last_seconds_ = 0;
};

}  // namespace lehmer
