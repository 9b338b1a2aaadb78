#include "kinds/prp/loop.hpp"

#include <algorithm>
#include <utility>

#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/sequence.hpp"
#include "kinds/prp/verdict.hpp"
#include "run/loop.hpp"

namespace lehmer {
namespace {

bool is_checked(const TestState& state) { return gerbicz_of(state).checked == state.iteration; }

class PrpRun final : TestLoop<PrpSequence> {
 public:
  PrpRun(TestState state, const TestSettings& settings, TestHost& host, PointKeeper& points)
      : TestLoop(std::move(state), settings, host), points_(points) {}

  TestOutcome run() {
    must_check_saved_ = saved_->iteration != 0;  // nothing is taken from a file on trust
    anchor_ = is_checked(*saved_) && !saved_->finished() ? saved_ : stored_anchor();
    return run_to_end();
  }

 private:
  enum class Verdict { passed, failed, none };

  // A failed check never leads behind a state that has passed one, or a card that fails every check
  // would undo the whole test. If that state is lost, the oldest one left stands in for it.
  std::shared_ptr<const TestState> stored_anchor() {
    auto states = keeper_.stored_states(*saved_);
    std::erase_if(states, [&](const TestState& state) {
      return state.iteration >= saved_->iteration || state.spec() != saved_->spec() ||
             gerbicz_of(state).start != gerbicz_of(*saved_).start;
    });
    std::ranges::sort(states, std::greater{}, &TestState::iteration);
    if (const auto checked = std::ranges::find_if(states, is_checked); checked != states.end()) {
      return std::make_shared<const TestState>(std::move(*checked));
    }
    if (gerbicz_of(*saved_).checked == 0)
      return std::make_shared<const TestState>(saved_->restarted());
    return states.empty() ? saved_ : std::make_shared<const TestState>(std::move(states.back()));
  }

  // The anchor itself has failed. If an earlier state passes, the card is not to blame.
  void seek_earlier_anchor() {
    if (const auto earlier = stored_anchor();
        earlier != saved_ && passes_check(*earlier).value_or(false)) {
      anchor_ = earlier;
    }
  }

  std::optional<bool> passes_check(const TestState& state) {
    return sequence_->passes_check(state, [this] { return host_.stop_requested(); });
  }

  std::optional<TestOutcome> attempt() override {
    Verdict verdict = Verdict::passed;
    if (must_check_saved_) verdict = check_and_save(*saved_);
    while (verdict == Verdict::passed && goes_on()) {
      const std::uint32_t from = sequence_->iteration();
      const std::uint32_t point = points_.next_after(from);
      const std::uint64_t check =
          std::max<std::uint64_t>(gerbicz_of(*saved_).next_check(), from + 1);
      run_batch(std::min<std::uint64_t>(point, check) - from);

      const std::uint32_t iteration = sequence_->iteration();
      if (iteration == point) points_.keep(std::make_shared<const TestState>(sequence_->point()));
      if (iteration == check || iteration == last_) {
        verdict = check_and_save(sequence_->state(*saved_));
      } else if (is_save_due()) {
        save(sequence_->state(*saved_));
      }
    }
    if (verdict == Verdict::failed) return std::nullopt;
    if (sequence_->iteration() != saved_->iteration) save(sequence_->state(*saved_));
    return {{saved_, verdict == Verdict::passed && saved_->finished()}};
  }

  void save(TestState state) {
    const bool is_new = state.iteration != saved_->iteration;
    keep(with_history(std::move(state)));
    if (is_new) retries_.passed(saved_->iteration);
  }

  Verdict check_and_save(TestState state) {
    const std::uint32_t iteration = state.iteration;
    const Stopwatch stopwatch;
    const auto passed = passes_check(state);
    if (!passed) {
      if (iteration != saved_->iteration) save(std::move(state));
      return Verdict::none;
    }
    if (!*passed) {
      if (iteration == anchor_->iteration) seek_earlier_anchor();
      const Fault fault(&ErrorCounts::gerbicz, "a failed Gerbicz check");
      go_back(check_retries_.after(fault, iteration, longer_length_), iteration, *anchor_);
      must_check_saved_ = saved_->iteration == iteration || !is_checked(*saved_);
      return Verdict::failed;
    }
    must_check_saved_ = false;
    check_retries_ = {};
    Gerbicz& gerbicz = gerbicz_of(state);
    if (iteration >= gerbicz.next_check()) {
      gerbicz.interval = std::min(2 * gerbicz.interval, gerbicz.longest_interval());
    }
    gerbicz.checked = iteration;
    if (shows_probable_prime(state)) keeper_.save_evidence(with_history(state), *anchor_);
    if (is_worth_writing(iteration)) {
      save(std::move(state));
      since_check_written_.emplace();
      note_verified(saved_, stopwatch.seconds());
    } else {
      hold(with_history(std::move(state)));
      retries_.passed(iteration);
      host_.on_verified(iteration, stopwatch.seconds());
    }
    anchor_ = saved_;
    return Verdict::passed;
  }

  // A fast card passes a check every minute or two, which would wear a disk.
  [[nodiscard]] bool is_worth_writing(std::uint32_t checked) const {
    return settings_.checkpoint_interval != TestSettings::by_the_clock || checked == last_ ||
           checked == saved_->iteration || !since_check_written_ ||
           since_check_written_->seconds() >= settings_.max_seconds_unsaved;
  }

  // One error makes the next more likely, and a short interval makes it cheap.
  void after_error(TestState& state) const override {
    Gerbicz& gerbicz = gerbicz_of(state);
    gerbicz.interval = std::clamp(gerbicz_of(*saved_).interval / 8, 1U, gerbicz.longest_interval());
  }

  PointKeeper& points_;
  std::shared_ptr<const TestState> anchor_;  // where a failed check leads back to
  bool must_check_saved_ = false;
  Retries check_retries_;
  std::optional<Stopwatch> since_check_written_;
};

}  // namespace

TestOutcome run_prp(TestState state, const TestSettings& settings, TestHost& host,
                    PointKeeper& points) {
  return PrpRun(std::move(state), settings, host, points).run();
}

}  // namespace lehmer
