#include "run/run.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "run/cpu_limit.hpp"

namespace lehmer {

std::optional<Result> TestRun::run() {
  refuse_crawl(plan_.request, plan_.work.exponent, squarings_left(), context_);
  choice_.emplace(plan_, context_);
  auto [found, peer_file] = saved_.choose_start(engines());
  state_ = std::move(found);
  imported_from_ = std::move(peer_file);
  // A shift tells a run from every other, but all of some programs' have 0.
  const bool may_be_recorded = saved_.is_recorded() || (state_ && state_->shift != 0);
  TestState state = first_state();
  if (!saved_.is_recorded()) {
    task_->prepare(state, imported_from_.empty() ? Task::Source::own : Task::Source::peer);
  }
  if (const Outbox& outbox = outboxes_.usual(); outbox.is_hidden) {
    context_.events.notice(fmt::format(
        "This test is no assignment, so AutoPrimeNet will not see it: the result goes to {}{}. To "
        "have it sent to GIMPS, give --send.",
        outbox.results_file.string(), task_->uploads_text(outbox)));
  }
  progress_file_.emplace(context_.folder, plan_.work.exponent);
  const TestOutcome outcome = run_with_breaks(std::move(state));
  if (state_->iteration == 0) saver_.save(state_);  // the loop saves only what is new
  const auto failed_save = saver_.flush();
  if (outcome.is_result) conclude(may_be_recorded);
  progress_file_.reset();
  if (recorder_) return recorder_->result;
  if (failed_save) end_unsaved(failed_save);
  if (const auto reason = plan_.reason_to_yield(); !reason.empty()) context_.events.notice(reason);
  observer_.stopped(*state_, saved_.checkpoints.newest_file());
  return std::nullopt;
}

// The exit code tells a disk that has failed from a lack of memory.
void TestRun::end_unsaved(const std::exception_ptr& cause) const {
  const auto loss = fmt::format("stopped at iteration {} (res64 {}), which could not be saved",
                                state_->iteration, res64_text(state_->res64()));
  try {
    std::rethrow_exception(cause);
  } catch (const FileError&) {
    throw FileError(loss);
  } catch (const fs::filesystem_error&) {
    throw FileError(loss);
  } catch (const std::exception&) {
    context_.events.warn(loss);
    throw;
  }
}

// Other programs' saves count as far as a look at them shows.
double TestRun::squarings_left() const {
  if (saved_.is_recorded()) return 0;
  std::uint32_t reached = saved_.iteration();
  if (const auto peek = plan_.work.kind->peek_at_peers) {
    reached = std::max(reached, peek(context_.folder, plan_.work).value_or(Reach{}).iteration);
  }
  const auto last = std::min(plan_.work.last_iteration(), controls_.test.stop_iteration);
  return task_->squarings_in(last - std::min(reached, last));
}

// The loop saves, and lets go of its engine, whenever it stops.
TestOutcome TestRun::run_with_breaks(TestState state) {
  for (bool is_first = true;; is_first = false) {
    if (plan_.is_paused()) {
      progress_ = {plan_.work, state.iteration};
      wait_while_paused();
      if (must_stop()) {
        state_ = std::make_shared<const TestState>(std::move(state));
        if (is_first && state_->iteration != 0) saver_.save(state_);  // it may be another program's
        return {state_, false};
      }
    }
    TestOutcome outcome = task_->run(std::move(state), controls_.test, *this);
    state_ = outcome.state;
    const bool has_new_length = std::exchange(new_length_wanted_, false);
    const bool is_break = std::exchange(is_pausing_, false) || has_new_length;
    if (outcome.is_result || !is_break || must_stop()) return outcome;
    state = *state_;
    if (has_new_length) state.min_fft_length = 0;  // the user has the last word
  }
}

void TestRun::wait_while_paused() {
  saver_.flush();
  progress_file_->write(progress_);
  progress_file_->flush();  // whoever hears of the pause may ask for the status at once
  observer_.paused();
  while (plan_.is_paused() && !must_stop()) pause_unless_stopped(0.1, context_.stop);
}

bool TestRun::must_stop() const { return context_.stop() || !plan_.reason_to_yield().empty(); }

bool TestRun::stop_requested() {
  is_pausing_ = is_pausing_ || plan_.is_paused();
  return is_pausing_ || new_length_wanted_ || must_stop();
}

void TestRun::conclude(bool may_be_recorded) {
  try {
    Result result = task_->conclude(*state_, saver_, engines());
    observer_.finished(result);
    const auto& file = outboxes_.for_result(result).results_file;
    if (!may_be_recorded || !lehmer::is_recorded(file, result, plan_.work)) {
      task_->complete(result, *state_, engines());
    }
    result.sign(plan_.author.user, plan_.author.computer);
    recorder_.emplace(
        ResultRecorder{context_, file, std::move(result), saver_.fft_length, may_be_recorded});
  } catch (const Interrupted&) {
    context_.events.notice(
        "The result is not recorded yet. The next run finishes it, and any proof.");
  }
}

EngineSource TestRun::engines() {
  return {.make_engine = [this](std::uint32_t min_length) { return make_engine(min_length); },
          .stop = context_.stop,
          .warn =
              [this](const std::string& text) {
                context_.events.warn(fmt::format("M{}: {}", plan_.work.exponent, text));
              },
          .min_fft_length = state_ ? state_->min_fft_length : 0};
}

TestState TestRun::first_state() {
  if (!state_) return task_->start(plan_.shift.value_or(random_shift(plan_.work.exponent)));

  if (state_->iteration > controls_.test.stop_iteration) {
    const auto& file = imported_from_.empty() ? saved_.checkpoints.newest_file() : imported_from_;
    throw UsageError(fmt::format(
        "{} is at iteration {}, past --iters {}; move the checkpoints away to start again",
        file.string(), state_->iteration, controls_.test.stop_iteration));
  }
  if (plan_.shift && *plan_.shift != state_->first_shift()) {
    context_.events.notice("--shift has no effect: a test keeps the shift that it started with.");
  }
  TestState state = *std::exchange(state_, nullptr);
  // The user has the last word, but a standing wish does not undo what round-off has shown.
  if (choice_.value().insists()) state.min_fft_length = 0;
  return state;
}

void TestRun::insist_on(const std::function<void()>& steps) {
  recorder_.value().insist_on(plan_.work.aid, [&] {
    task_->before_result();
    steps();
  });
  observer_.recorded();
  if (&outboxes_.for_result(recorder_->result) == &outboxes_.usual()) return;
  context_.events.warn(fmt::format(
      "AutoPrimeNet would announce this cofactor as a new Mersenne prime. Its result is in {}; "
      "please report that by hand",
      recorder_->file.string()));
}

void TestRun::record_result(const std::string& aid, const Rights& if_new) {
  // By the finished state, the next run would know after a crash that the result is this run's.
  // So a save that failed is tried again here, past any wait for a lock.
  if (saver_.flush() != nullptr) {
    saver_.save(state_);
    saver_.flush();
  }
  Assignment work = plan_.work;
  work.aid = aid;
  recorder_.value().append(work, if_new);
  saver_.write_evidence();
  saved_.note_recorded(state_);
}

bool TestRun::ends_its_line() const {
  const std::string_view ending = plan_.work.kind->ending_status;
  if (ending.empty()) return false;
  if (recorder_) return recorder_->result.status == ending;
  if (const TestState* finished = saved_.recorded_state())
    return Result::of(*finished).status == ending;
  return std::ranges::any_of(outboxes_.recorded(plan_.work), [&](const RecordedResult& result) {
    return result.aid == plan_.work.aid && result.line.value("status", "") == ending;
  });
}

void TestRun::on_disproved(std::uint32_t iteration) {
  saver_.flush();
  task_->on_disproved(iteration);
  imported_from_.clear();
}

void TestRun::on_wait_for_verdict() {
  context_.events.notice(
      fmt::format("Waiting for the last check of M{}, on the CPU.", plan_.work.exponent));
  if (plan_.on_gpu_free) plan_.on_gpu_free();
}

void TestRun::on_start(const TestState& state, const Engine& engine) {
  saver_.fft_length = engine.fft_length();
  const Gpu* gpu = choice_.value().adopt(engine);
  if (!imported_from_.empty()) {
    context_.events.notice(fmt::format("Taking over the test in {}.", imported_from_.string()));
    imported_from_.clear();
    saver_.save(std::make_shared<const TestState>(state));
  }
  observer_.started(state, engine, gpu);
  progress_ = {plan_.work, state.iteration, 0, device_name(gpu)};
  if (progress_file_->is_due()) progress_file_->write(progress_);
}

void TestRun::on_batch(std::uint32_t iteration, double seconds_per_iteration) {
  const auto iterations = iteration - std::exchange(progress_.iteration, iteration);
  progress_.seconds_per_iteration = pace_.after(iterations, seconds_per_iteration);
  observer_.advanced(progress_);
  if (progress_file_->is_due()) progress_file_->write(progress_);

  const RunControls before = std::exchange(controls_, plan_.controls());
  if (controls_.estimate_resets != before.estimate_resets) {
    pace_ = {};
    observer_.restart_estimate();
  }
  const int steps = controls_.length_steps - before.length_steps;
  if (steps != 0 && choice_.value().step_length(steps)) new_length_wanted_ = true;
}

}  // namespace lehmer
