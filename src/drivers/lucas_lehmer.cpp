#include "drivers/lucas_lehmer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/stopwatch.hpp"
#include "drivers/batch_sizer.hpp"
#include "drivers/jacobi_checks.hpp"
#include "drivers/ll_checks.hpp"
#include "drivers/ll_sequence.hpp"
#include "drivers/recovery.hpp"

namespace lehmer {
namespace {

using Remedy = Retries::Remedy;
using std::chrono::milliseconds;

std::uint32_t to_next_multiple(std::uint32_t iteration, std::uint32_t interval) {
  return interval - iteration % interval;
}

class LlRun {
 public:
  LlRun(LlState state, const LlSettings& settings, LlHost& host)
      : settings_(settings),
        host_(host),
        last_(std::min(state.last_iteration(), settings.stop_iteration)),
        saved_(std::make_shared<const LlState>(std::move(state))) {}

  LlOutcome run() {
    gather_anchors();
    start_sequence();  // a device that fails here has not been lost; it was never of use
    while (true) {
      try {
        if (const auto outcome = attempt()) return *outcome;
      } catch (const Fault& fault) {
        recover_from(fault);
      } catch (const DeviceLost&) {
        save_again(*saved_, &ErrorCounts::device);
        throw;
      } catch (const DeviceError& cause) {
        recover_from(cause);
      }
    }
  }

 private:
  // A stored state comes from another process, or another program, so nothing about it is taken on
  // trust. A 0 does not show the step that led to it, so that is done again.
  void gather_anchors() {
    if (saved_->iteration == 0) return;
    for (LlState& state : host_.stored_states(*saved_)) {
      if (state.iteration >= saved_->iteration || is_degenerate(state)) continue;
      const std::uint32_t iteration = state.iteration;
      anchors_.try_emplace(iteration, std::make_shared<const LlState>(std::move(state)));
    }
    const auto found = saved_;
    if (found->residue.is_zero() || is_degenerate(*found)) {
      const LlState anchor = newest_anchor();
      if (found->finished() && leads_to_zero(anchor)) {
        saved_ = std::make_shared<const LlState>(with_history(anchor));
      } else {
        host_.on_disproved(found->iteration);
        host_.on_rollback(
            {"a stored residue of 0, 2, -2 or -1", found->iteration, anchor.iteration, false});
        save_again(anchor, &ErrorCounts::zeroed);
      }
    }
    anchors_.insert_or_assign(saved_->iteration, saved_);
    jacobi_.start(saved_);
  }

  [[nodiscard]] LlState newest_anchor() const {
    if (!anchors_.empty()) return *anchors_.rbegin()->second;
    // 2^(p-1) = 1 modulo p, so the rest of p - 1 doublings lead back to the first shift.
    const Exponent p = saved_->exponent();
    return LlState::start(p, shift_after(p, saved_->shift, p - 1 - saved_->iteration));
  }

  // Always with a new engine: after an error, nothing in the old one's memory can be trusted.
  void start_sequence() {
    sequence_.emplace(host_.make_engine(saved_->min_fft_length), *saved_, settings_.paranoid);
    fft_length_ = sequence_->engine().fft_length();
    reported_iteration_ = saved_->iteration;
    round_off_ = 0;
    host_.on_start(*saved_, sequence_->engine());
    since_saved_ = since_report_ = {};
  }

  // Nothing if a Jacobi check has sent the test back.
  std::optional<LlOutcome> attempt() {
    if (!sequence_) start_sequence();
    while (sequence_->iteration() < last_ && !host_.stop_requested()) {
      run_batch();
      const std::uint32_t iteration = sequence_->iteration();
      if (iteration % settings_.report_interval == 0) report();
      if (iteration % settings_.checkpoint_interval == 0 ||
          since_saved_.seconds() >= settings_.max_seconds_unsaved) {
        save();
      }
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

  // The last iteration is a batch of its own, since a verdict of prime needs the state before it.
  void run_batch() {
    const std::uint32_t from = sequence_->iteration();
    const std::uint32_t left = saved_->last_iteration() - from;
    if (left == 1) before_last_ = with_history(sequence_->state());
    const auto count =
        std::min({batches_.next(), settings_.max_batch, last_ - from, std::max(left - 1, 1U),
                  to_next_multiple(from, settings_.report_interval),
                  to_next_multiple(from, settings_.checkpoint_interval)});
    const Stopwatch stopwatch;
    round_off_ = std::max(round_off_, sequence_->advance(count, settings_.round_off_limit));
    const double seconds = stopwatch.seconds();
    batches_.record(count, seconds);
    host_.on_batch(from + count, seconds / count);
  }

  void report() {
    const std::uint32_t iteration = sequence_->iteration();
    const auto iterations = iteration - std::exchange(reported_iteration_, iteration);
    host_.on_report(
        {.iteration = iteration,
         .res64 = sequence_->res64(),
         .round_off = std::exchange(round_off_, 0.0F),
         .seconds_per_iteration = std::exchange(since_report_, {}).seconds() / iterations,
         .shift = sequence_->shift()});
  }

  void save() {
    LlState state = with_history(sequence_->state());
    if (state.finished()) {
      const LlState& before_last = before_last_.value();
      if (state.residue.is_zero() != leads_to_zero(before_last)) {
        throw Fault(&ErrorCounts::zeroed,
                    "a last residue that does not follow from the one before");
      }
      if (state.residue.is_zero()) host_.save_evidence(before_last, *saved_);
    }
    keep(std::move(state));
    retries_.passed(saved_->iteration);
    if (saved_->finished() || jacobi_.is_due(settings_.seconds_between_jacobi)) {
      jacobi_.start(saved_);
    }
  }

  [[nodiscard]] LlState with_history(LlState state) const {
    state.seconds = saved_->seconds + since_saved_.seconds();
    state.min_fft_length = saved_->min_fft_length;
    state.errors = saved_->errors;
    return state;
  }

  void keep(LlState state) {
    saved_ = std::make_shared<const LlState>(std::move(state));
    since_saved_ = {};
    host_.save(saved_);
  }

  // With one more error, so that a restart remembers it, and its remedy.
  void save_again(LlState state, ErrorCounts::Count count, Remedy remedy = Remedy::try_again) {
    state = with_history(std::move(state));
    ++(state.errors.*count);
    if (remedy != Remedy::try_again) ++state.errors.repeatable;
    if (remedy == Remedy::longer_fft && fft_length_ != 0) {
      state.min_fft_length = longer_than(fft_length_);
    }
    keep(std::move(state));
  }

  // False if the test has gone back.
  bool accept_verdict(milliseconds patience) {
    const auto verdict = jacobi_.take(patience);
    if (!verdict) return true;
    const std::uint32_t iteration = verdict->state->iteration;
    if (verdict->passed) {
      anchors_ = {{iteration, verdict->state}};
      jacobi_retries_.passed(iteration);
      host_.save_verified(verdict->state, verdict->seconds);
      return true;
    }
    jacobi_.abandon_all();
    host_.on_disproved(iteration);
    // A wrong state that this run merely found says nothing about its engine.
    const bool was_found = anchors_.erase(iteration) != 0;
    go_back({&ErrorCounts::jacobi, "a failed Jacobi check"}, iteration, newest_anchor(),
            was_found ? Remedy::try_again : jacobi_retries_.after_fault_at(iteration));
    if (was_found && saved_->iteration != 0) jacobi_.start(saved_);
    return false;
  }

  void recover_from(const Fault& fault) {
    const std::uint32_t iteration = sequence_->iteration();
    go_back(fault, iteration, *saved_, retries_.after_fault_at(iteration));
  }

  // Most failures leave CUDA unusable in this process, and then no new engine can be made.
  void recover_from(const DeviceError& cause) {
    const auto lost = [&] { return DeviceLost(fmt::format("the GPU is lost: {}", cause.what())); };
    if (!sequence_) throw lost();
    const std::uint32_t iteration = sequence_->iteration();
    if (retries_.after_fault_at(iteration) == Remedy::give_up) {
      save_again(*saved_, &ErrorCounts::device);
      throw lost();
    }
    go_back({&ErrorCounts::device, fmt::format("a failure of the GPU ({})", cause.what())},
            iteration, *saved_, Remedy::try_again);
  }

  void go_back(const Fault& fault, std::uint32_t failed_by, LlState to, Remedy remedy) {
    save_again(std::move(to), fault.count, remedy);
    if (remedy == Remedy::give_up) {
      throw ArithmeticError(fmt::format(
          "{} by iteration {} is the fourth error in a row, which points to faulty hardware. The "
          "test is saved at iteration {}; check the cooling and the clocks, and try -memtest",
          fault.what(), failed_by, saved_->iteration));
    }
    host_.on_rollback({fault.what(), failed_by, saved_->iteration,
                       remedy == Remedy::longer_fft && fft_length_ != 0});
    sequence_.reset();
  }

  const LlSettings& settings_;
  LlHost& host_;
  std::uint32_t last_;

  std::shared_ptr<const LlState> saved_;  // the last
  Stopwatch since_saved_;
  Retries retries_;

  // Where a failed Jacobi check leads back to: the last state that passed one, or until then the
  // states that were found stored.
  std::map<std::uint32_t, std::shared_ptr<const LlState>> anchors_;
  JacobiChecks jacobi_;
  Retries jacobi_retries_;

  std::optional<LlSequence> sequence_;
  std::uint32_t fft_length_ = 0;
  std::optional<LlState> before_last_;
  BatchSizer batches_;

  std::uint32_t reported_iteration_ = 0;
  float round_off_ = 0;
  Stopwatch since_report_;
};

}  // namespace

LlOutcome run_lucas_lehmer(LlState state, const LlSettings& settings, LlHost& host) {
  return LlRun(std::move(state), settings, host).run();
}

}  // namespace lehmer
