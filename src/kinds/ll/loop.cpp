// The iterations of a Lucas-Lehmer test, under the Jacobi check.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/stopwatch.hpp"
#include "kinds/ll/checks.hpp"
#include "kinds/ll/jacobi_checks.hpp"
#include "kinds/ll/sequence.hpp"
#include "run/loop.hpp"

namespace lehmer {
namespace {

using std::chrono::milliseconds;

class LlRun final : TestLoop<LlSequence> {
 public:
  using TestLoop::TestLoop;

  TestOutcome run() {
    gather_anchors();
    return run_to_end();
  }

 private:
  // A stored state comes from another process, or another program, so nothing about it is taken on
  // trust. A 0 does not show the step that led to it, so that is done again.
  void gather_anchors() {
    if (saved_->iteration == 0) return;
    for (TestState& state : keeper_.stored_states(*saved_)) {
      if (state.iteration >= saved_->iteration || is_degenerate(state)) continue;
      const std::uint32_t iteration = state.iteration;
      anchors_.try_emplace(iteration, std::make_shared<const TestState>(std::move(state)));
    }
    const auto found = saved_;
    if (found->residue.is_zero() || is_degenerate(*found)) {
      const TestState anchor = newest_anchor();
      if (found->finished() && leads_to_zero(anchor)) {
        saved_ = std::make_shared<const TestState>(with_history(anchor));
      } else {
        host_.on_disproved(found->iteration);
        const Setback setback{&ErrorCounts::zeroed, "a stored residue of 0, 2, -2 or -1"};
        host_.on_rollback({setback.cause, found->iteration, anchor.iteration, false});
        save_again(anchor, setback);
      }
    }
    anchors_.insert_or_assign(saved_->iteration, saved_);
    start_check();
  }

  void start_check() {
    jacobi_.start(saved_);
    checked_ = saved_->iteration;
  }

  // A check takes as long as up to 750,000 iterations of an H100, whatever the exponent. So that
  // the result does not wait for the last one, the iterations beside it have the exact check alone.
  [[nodiscard]] std::uint32_t last_iteration_to_check() const {
    constexpr std::uint32_t million = 1'000'000;
    const std::uint32_t last = saved_->last_iteration();
    const bool would_wait = last >= million && !sequence_->engine().is_on_cpu();
    const bool is_wary = settings_.paranoid || saved_->errors != ErrorCounts{};
    return would_wait && !is_wary ? last - std::min(million, last / 20) : last;
  }

  [[nodiscard]] TestState newest_anchor() const {
    return anchors_.empty() ? saved_->restarted() : *anchors_.rbegin()->second;
  }

  std::optional<TestOutcome> attempt() override {
    last_to_check_ = last_iteration_to_check();
    checked_ = std::min(checked_, saved_->iteration);
    while (goes_on()) {
      // The last iteration is a batch of its own, since a verdict of prime needs the state before.
      const std::uint32_t left = saved_->last_iteration() - sequence_->iteration();
      if (left == 1) before_last_ = with_history(sequence_->state());
      const std::uint32_t from = sequence_->iteration();
      run_batch(
          std::min(std::max(left - 1, 1U), from < last_to_check_ ? last_to_check_ - from : left));
      if (is_save_due() || is_last_check_due()) save();
      if (!accept_verdict(milliseconds{0})) return std::nullopt;
    }
    if (sequence_->iteration() != saved_->iteration) save();

    sequence_.reset();  // the next test may need its memory
    const Stopwatch waiting;
    bool announced = false;
    while (saved_->finished() && !jacobi_.is_idle()) {
      if (!accept_verdict(milliseconds{100})) return std::nullopt;
      if (!jacobi_.is_idle() && host_.stop_requested()) return {{saved_, false}};
      if (waiting.seconds() > 0.25 && !std::exchange(announced, true)) host_.on_wait_for_verdict();
    }
    return {{saved_, saved_->finished()}};
  }

  void save() {
    TestState state = with_history(sequence_->state());
    if (state.finished()) {
      const TestState& before_last = before_last_.value();
      if (state.residue.is_zero() != leads_to_zero(before_last)) {
        throw Fault(&ErrorCounts::zeroed,
                    "a last residue that does not follow from the one before");
      }
      if (state.residue.is_zero()) keeper_.save_evidence(before_last, *saved_);
    }
    keep(std::move(state));
    retries_.passed(saved_->iteration);
    if (checked_ >= last_to_check_) return;
    if (is_last_check_due() || jacobi_.is_due(settings_.seconds_between_checks)) start_check();
  }

  [[nodiscard]] bool is_last_check_due() const {
    return checked_ < last_to_check_ && sequence_->iteration() >= last_to_check_;
  }

  // False if the test has gone back.
  bool accept_verdict(milliseconds patience) {
    const auto verdict = jacobi_.take(patience);
    if (!verdict) return true;
    const std::uint32_t iteration = verdict->state->iteration;
    if (verdict->passed) {
      anchors_ = {{iteration, verdict->state}};
      jacobi_retries_.passed(iteration);
      note_verified(verdict->state, verdict->seconds);
      return true;
    }
    jacobi_.abandon_all();
    host_.on_disproved(iteration);
    // A wrong state that this run merely found says nothing about its engine.
    const bool was_found = anchors_.erase(iteration) != 0;
    const Fault fault(&ErrorCounts::jacobi, "a failed Jacobi check");
    go_back(was_found ? Setback{fault.count, fault.what()}
                      : jacobi_retries_.after(fault, iteration, longer_length_),
            iteration, newest_anchor());
    if (was_found && saved_->iteration != 0) start_check();
    return false;
  }

  // Where a failed Jacobi check leads back to: the last state that passed one, or until then the
  // states that were found stored.
  std::map<std::uint32_t, std::shared_ptr<const TestState>> anchors_;
  JacobiChecks jacobi_;
  std::uint32_t checked_ = 0;  // the last iteration whose check has begun
  std::uint32_t last_to_check_ = 0;
  Retries jacobi_retries_;
  std::optional<TestState> before_last_;
};

}  // namespace

TestOutcome run_lucas_lehmer(TestState state, const TestSettings& settings, TestHost& host) {
  return LlRun(std::move(state), settings, host).run();
}

}  // namespace lehmer
