// What all kinds of test share: batches, reports, the last saved state, and the way back to it
// after a fault. A `Sequence` runs the iterations on an engine. It is made from (engine, state,
// settings), and has `engine`, `iteration`, `shift`, `res64` and `advance`.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/stopwatch.hpp"
#include "run/batch_sizer.hpp"
#include "run/host.hpp"
#include "run/recovery.hpp"

namespace lehmer {

template <class Sequence>
class TestLoop {
 public:
  TestLoop(TestState state, const TestSettings& settings, TestHost& host)
      : settings_(settings),
        host_(host),
        keeper_(host.keeper()),
        last_(std::min(state.last_iteration(), settings.stop_iteration)),
        saved_(std::make_shared<const TestState>(std::move(state).sealed())) {}
  TestLoop(const TestLoop&) = delete;
  TestLoop& operator=(const TestLoop&) = delete;
  virtual ~TestLoop() = default;

 protected:
  // Goes on from `saved_`, where `sequence_` stands. Nothing if it has called `go_back`.
  virtual std::optional<TestOutcome> attempt() = 0;

  virtual std::unique_ptr<Engine> make_engine() {
    return host_.make_engine(saved_->min_fft_length);
  }

  // May change the state that the test is going back to.
  virtual void after_error(TestState& /*state*/) const {}

  TestOutcome run_to_end() {
    start_sequence();  // a device that fails here has not been lost; it was never of use
    while (true) {
      try {
        if (!sequence_) start_sequence();
        const auto outcome = attempt();
        if (!outcome) continue;
        if (!is_written_) write_saved();
        if (keeper_.last_save_was_damaged() || !saved_->is_intact()) throw DamagedMemory();
        return *outcome;
      } catch (const DamagedMemory&) {
        const Fault fault(&ErrorCounts::checksum, "damage to a state in the computer's memory");
        go_back(retries_.after(fault, reached_, longer_length_), reached_, *saved_);
      } catch (const Error&) {
        const auto stage = sequence_ ? Retries::Stage::computing : Retries::Stage::making_engine;
        go_back(retries_.after_exception(stage, reached_, longer_length_), reached_, *saved_);
      }
    }
  }

  [[nodiscard]] bool goes_on() const {
    return sequence_->iteration() < last_ && !host_.stop_requested();
  }

  // Of at most `most` iterations, and with its report if one is due.
  void run_batch(std::uint64_t most) {
    const std::uint32_t from = sequence_->iteration();
    const auto to_next = [from](std::uint32_t interval) { return interval - from % interval; };
    const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {most, batches_.next(), settings_.max_batch, last_ - from,
         to_next(settings_.report_interval), to_next(settings_.checkpoint_interval)}));
    const Stopwatch stopwatch;
    reached_ = from + count;
    round_off_ = std::max(round_off_, sequence_->advance(count, settings_.round_off_limit));
    const double seconds = stopwatch.seconds();
    batches_.record(count, seconds);
    host_.on_batch(from + count, seconds / count);
    if ((from + count) % settings_.report_interval == 0) report();
  }

  [[nodiscard]] bool is_save_due() const {
    return sequence_->iteration() % settings_.checkpoint_interval == 0 ||
           since_written_.seconds() >= settings_.max_seconds_unsaved;
  }

  [[nodiscard]] TestState with_history(TestState state) const {
    state.seconds = saved_->seconds + since_saved_.seconds();
    state.min_fft_length = saved_->min_fft_length;
    state.errors = saved_->errors;
    state.errors.round_off += detours() - saved_detours_;
    state.errors.repeatable += detours() - saved_detours_;
    return state;
  }

  void keep(TestState state) {
    if (keeper_.last_save_was_damaged()) throw DamagedMemory();
    replace_saved(std::move(state));
  }

  // The same, but only in memory, until the next save or the end of the run.
  void hold(TestState state) {
    saved_ = std::make_shared<const TestState>(std::move(state).sealed());
    saved_detours_ = detours();
    since_saved_ = {};
    is_written_ = false;
  }

  // With one more error, so that a restart remembers it, and its remedy.
  void save_again(TestState state, const Setback& setback) {
    static_cast<void>(keeper_.last_save_was_damaged());  // this save makes up for it
    state = with_history(intact_or_earlier(std::move(state)));
    ++(state.errors.*setback.count);
    if (setback.is_repeat) ++state.errors.repeatable;
    state.min_fft_length = setback.min_fft_length.value_or(state.min_fft_length);
    after_error(state);
    replace_saved(std::move(state));
  }

  void go_back(const Setback& setback, std::uint32_t failed_by, TestState to) {
    save_again(std::move(to), setback);
    setback.end_if_hopeless(fmt::format(" by iteration {}", failed_by),
                            fmt::format(". The test is saved at iteration {}", saved_->iteration));
    host_.on_rollback(
        {setback.cause, failed_by, saved_->iteration, setback.min_fft_length.has_value()});
    sequence_.reset();
  }

  // For a saved state that has passed its kind's check.
  void note_verified(const std::shared_ptr<const TestState>& state, double check_seconds) {
    host_.on_verified(state->iteration, check_seconds);
    keeper_.save_verified(state);
  }

  const TestSettings& settings_;
  TestHost& host_;
  StateKeeper& keeper_;
  std::uint32_t last_;                      // where this run ends
  std::shared_ptr<const TestState> saved_;  // the last
  std::optional<Sequence> sequence_;
  FftLength longer_length_;  // than that of the last engine
  Retries retries_;
  std::uint32_t reached_ = 0;  // the end of the last batch that was begun

 private:
  [[nodiscard]] std::uint32_t detours() const {
    return sequence_ ? sequence_->engine().detours() : saved_detours_;
  }

  void replace_saved(TestState state) {
    hold(std::move(state));
    write_saved();
  }

  void write_saved() {
    since_written_ = {};
    is_written_ = true;
    keeper_.save(saved_);
  }

  // A state that has changed in the host's memory gives way to one from the disk.
  [[nodiscard]] TestState intact_or_earlier(TestState state) const {
    if (state.is_intact()) return state;
    TestState newest = state.restarted();
    for (TestState& stored : keeper_.stored_states(state)) {
      if (stored.spec() == state.spec() && !stored.finished() &&
          stored.iteration >= newest.iteration && stored.iteration <= state.iteration) {
        newest = std::move(stored);
      }
    }
    return newest;
  }

  // Always with a new engine: after an error, nothing in the old one's memory can be trusted.
  void start_sequence() {
    saved_detours_ = 0;
    sequence_.emplace(make_engine(), *saved_, settings_);
    longer_length_ = longer_than(sequence_->engine());
    reached_ = reported_iteration_ = saved_->iteration;
    round_off_ = 0;
    host_.on_start(*saved_, sequence_->engine());
    since_saved_ = since_written_ = since_report_ = {};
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

  Stopwatch since_saved_;
  Stopwatch since_written_;
  bool is_written_ = true;
  std::uint32_t saved_detours_ = 0;  // those of this engine that `saved_` counts
  BatchSizer batches_;
  std::uint32_t reported_iteration_ = 0;
  float round_off_ = 0;
  Stopwatch since_report_;
};

}  // namespace lehmer
