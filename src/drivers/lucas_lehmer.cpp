#include "drivers/lucas_lehmer.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "drivers/batch_sizer.hpp"

namespace lehmer {
namespace {

// One more try at the same length, then two longer lengths.
constexpr int max_tries_again = 3;

// 3% more words take half a bit off each, which halves the round-off.
std::uint32_t longer_than(std::uint32_t fft_length) { return fft_length + fft_length / 32; }

std::uint32_t to_next_multiple(std::uint32_t iteration, std::uint32_t interval) {
  return interval - iteration % interval;
}

class LlRun {
 public:
  LlRun(LlState state, const LlSettings& settings, LlHost& host)
      : settings_(settings),
        host_(host),
        last_(std::min(state.last_iteration(), settings.stop_iteration)),
        good_(std::make_shared<const LlState>(std::move(state))) {}

  std::shared_ptr<const LlState> run() {
    start_from_good_state();
    while (iteration_ < last_ && !host_.stop_requested()) {
      if (!run_batch()) continue;
      if (iteration_ % settings_.report_interval == 0) report();
      if (iteration_ % settings_.checkpoint_interval == 0 ||
          since_good_.seconds() >= settings_.max_seconds_unsaved) {
        save();
      }
    }
    if (iteration_ != good_->iteration) save();
    return good_;
  }

 private:
  // Always with a new engine: after an error, nothing in the old one's memory can be trusted.
  void start_from_good_state() {
    engine_.reset();
    engine_ = host_.make_engine(good_->min_fft_length);
    x_ = engine_->new_reg();
    engine_->load(x_, good_->residue);
    iteration_ = reported_iteration_ = good_->iteration;
    shift_ = good_->shift;
    round_off_ = {};
    host_.on_start(*good_, *engine_);
    since_good_ = since_report_ = {};
  }

  // False if the batch failed and the test has gone back.
  bool run_batch() {
    const auto count = std::min({batches_.next(), settings_.max_batch, last_ - iteration_,
                                 to_next_multiple(iteration_, settings_.report_interval),
                                 to_next_multiple(iteration_, settings_.checkpoint_interval)});
    const Stopwatch stopwatch;
    engine_->square(x_, count, Step::lucas_lehmer(shift_));
    const RoundOff round_off = engine_->finish();
    const double seconds = stopwatch.seconds();
    batches_.record(count, seconds);
    iteration_ += count;
    if (!(round_off.max <= settings_.round_off_limit)) {
      go_back(round_off);
      return false;
    }
    shift_ = shift_after(good_->exponent(), shift_, count);
    round_off_.max = std::max(round_off_.max, round_off.max);
    host_.on_batch(iteration_, seconds / count);
    return true;
  }

  void report() {
    const auto iterations = iteration_ - std::exchange(reported_iteration_, iteration_);
    host_.on_report(
        {.iteration = iteration_,
         .res64 = engine_->res64(x_, shift_),
         .round_off = std::exchange(round_off_, {}),
         .seconds_per_iteration = std::exchange(since_report_, {}).seconds() / iterations,
         .shift = shift_});
  }

  void save() {
    keep({.residue = engine_->store(x_),
          .shift = shift_,
          .iteration = iteration_,
          .seconds = good_->seconds + std::exchange(since_good_, {}).seconds(),
          .min_fft_length = good_->min_fft_length,
          .errors = good_->errors});
    if (iteration_ >= failed_by_) failures_ = 0;
  }

  void keep(LlState state) {
    good_ = std::make_shared<const LlState>(std::move(state));
    host_.save(good_);
  }

  void go_back(RoundOff round_off) {
    if (failures_ == max_tries_again) {
      throw ArithmeticError(
          "excess round-off persists with longer FFTs, which points to faulty hardware; the "
          "checkpoint of iteration " +
          std::to_string(good_->iteration) + " is sound");
    }
    const bool repeated = failures_++ > 0;
    failed_by_ = std::max(failed_by_, iteration_);
    host_.on_rollback({iteration_, good_->iteration, round_off, repeated});

    LlState state = *good_;
    state.seconds += since_good_.seconds();
    ++state.errors.round_off;
    if (repeated) {
      ++state.errors.repeatable;
      state.min_fft_length = longer_than(engine_->fft_length());
    }
    keep(std::move(state));  // so that a restart remembers
    start_from_good_state();
  }

  const LlSettings& settings_;
  LlHost& host_;
  std::uint32_t last_;

  std::shared_ptr<const LlState> good_;  // the last that was saved
  Stopwatch since_good_;
  int failures_ = 0;  // since a state at or past failed_by_ was last saved
  std::uint32_t failed_by_ = 0;

  std::unique_ptr<Engine> engine_;
  Reg x_{};
  std::uint32_t iteration_ = 0;
  std::uint32_t shift_ = 0;
  BatchSizer batches_;

  std::uint32_t reported_iteration_ = 0;
  RoundOff round_off_;
  Stopwatch since_report_;
};

}  // namespace

std::shared_ptr<const LlState> run_lucas_lehmer(LlState state, const LlSettings& settings,
                                                LlHost& host) {
  return LlRun(std::move(state), settings, host).run();
}

}  // namespace lehmer
