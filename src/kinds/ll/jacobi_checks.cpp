#include "kinds/ll/jacobi_checks.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "kinds/ll/checks.hpp"

namespace lehmer {

void JacobiChecks::start(std::shared_ptr<const TestState> state) {
  std::packaged_task<Verdict()> check([state = std::move(state)] {
    const Stopwatch stopwatch;
    const bool passed = passes_jacobi(*state);
    return Verdict{state, passed, stopwatch.seconds()};
  });
  running_.push_back(check.get_future());
  since_start_ = {};
  // GMP cannot be interrupted, and a stop must not wait minutes for it. The thread owns all it
  // uses. It must outlive detach(), or MinGW's pthreads may lose the next thread that is started.
  std::promise<void> detached;
  std::thread([check = std::move(check), is_detached = detached.get_future()]() mutable {
    is_detached.wait();
    check();
  }).detach();
  detached.set_value();
}

bool JacobiChecks::is_due(double least_seconds) const {
  return is_idle() && since_start_.seconds() >= std::max(least_seconds, 20 * last_seconds_);
}

std::optional<JacobiChecks::Verdict> JacobiChecks::take(std::chrono::milliseconds patience) {
  if (is_idle() || running_.front().wait_for(patience) != std::future_status::ready) return {};
  Verdict verdict = running_.front().get();
  running_.pop_front();
  last_seconds_ = verdict.seconds;
  return verdict;
}

}  // namespace lehmer
