// Runs Jacobi checks on other threads while the test goes on.
#pragma once

#include <chrono>
#include <deque>
#include <future>
#include <memory>
#include <optional>

#include "base/stopwatch.hpp"
#include "run/state.hpp"

namespace lehmer {

class JacobiChecks {
 public:
  struct Verdict {
    std::shared_ptr<const TestState> state;
    bool passed;
    double seconds;
  };

  void start(std::shared_ptr<const TestState> state);

  [[nodiscard]] bool is_idle() const { return running_.empty(); }

  // Not before `least_seconds` after the last start, nor so often as to take over 5% of a core.
  [[nodiscard]] bool is_due(double least_seconds) const;

  // The verdict of the oldest check, if it comes within `patience`.
  std::optional<Verdict> take(std::chrono::milliseconds patience);

  void abandon_all() { running_.clear(); }

 private:
  std::deque<std::future<Verdict>> running_;
  Stopwatch since_start_;
  double last_seconds_ = 0;
};

}  // namespace lehmer
