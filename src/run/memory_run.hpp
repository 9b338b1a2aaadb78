// One test from its start, with all of its checks, that reads and writes no file. It has no proof,
// and a stop loses it.
#pragma once

#include <optional>

#include "run/cpu_limit.hpp"
#include "run/run.hpp"

namespace lehmer {

class MemoryRun final : TestHost, StateKeeper {
 public:
  MemoryRun(const TestPlan& plan, const RunContext& context, RunObserver& observer)
      : plan_(plan), context_(context), observer_(observer) {}

  // Nothing if it has stopped before the end.
  [[nodiscard]] std::optional<Result> run() {
    const Outboxes none(context_);
    const auto task = plan_.work.kind->make_task({plan_, none, context_});
    const Exponent exponent = plan_.work.exponent;
    const TestSettings settings = plan_.controls().test;
    const auto last = std::min(plan_.work.last_iteration(), settings.stop_iteration);
    refuse_crawl(plan_.request, exponent, task->squarings_in(last), context_);
    const auto [state, is_result] =
        task->run(task->start(plan_.shift.value_or(random_shift(exponent))), settings, *this);
    if (!is_result) {
      observer_.stopped(*state, {});
      return std::nullopt;
    }
    const auto make = [this](std::uint32_t min_length) { return make_engine(min_length); };
    Result result = task->conclude(*state, *this, {make, context_.stop, warn_on(context_.events)});
    observer_.finished(result);
    result.sign(plan_.author.user, plan_.author.computer);
    return result;
  }

 private:
  std::unique_ptr<Engine> make_engine(std::uint32_t min_length) override {
    return make_engine_with_headroom(min_length, 0);
  }
  std::unique_ptr<Engine> make_engine_with_headroom(std::uint32_t min_length,
                                                    double bits) override {
    if (!choice_) choice_.emplace(plan_, context_);
    return choice_->make(min_length, bits);
  }
  bool stop_requested() override { return context_.stop(); }
  StateKeeper& keeper() override { return *this; }
  void on_disproved(std::uint32_t /*iteration*/) override {}
  void on_start(const TestState& state, const Engine& engine) override {
    progress_.iteration = state.iteration;
    observer_.started(state, engine, choice_.value().adopt(engine));
  }
  void on_batch(std::uint32_t iteration, double seconds_per_iteration) override {
    const auto iterations = iteration - std::exchange(progress_.iteration, iteration);
    progress_.seconds_per_iteration = pace_.after(iterations, seconds_per_iteration);
    observer_.advanced(progress_);
  }
  void on_report(const Report& report) override { observer_.reported(report); }
  void on_rollback(const Rollback& rollback) override { observer_.rolled_back(rollback); }
  void on_verified(std::uint32_t iteration, double seconds) override {
    observer_.verified(iteration, seconds);
  }
  void on_wait_for_verdict() override {}

  // The loops hold the states that they go back to.
  void save(std::shared_ptr<const TestState> /*state*/) override {}
  void save_verified(std::shared_ptr<const TestState> /*state*/) override {}
  bool last_save_was_damaged() override { return false; }
  void save_evidence(const TestState& /*decisive*/, const TestState& /*earlier*/) override {}
  std::vector<TestState> stored_states(const TestState& /*found*/) override { return {}; }

  const TestPlan& plan_;
  const RunContext& context_;
  RunObserver& observer_;
  std::optional<EngineChoice> choice_;
  LiveProgress progress_{plan_.work};
  RecentPace pace_;
};

}  // namespace lehmer
