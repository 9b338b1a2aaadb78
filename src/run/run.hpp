// One test, from its start or any program's checkpoint to its result. The caller holds the Claim.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "run/engine_choice.hpp"
#include "run/live_progress.hpp"
#include "run/result_recorder.hpp"
#include "run/saved_test.hpp"
#include "run/state_saver.hpp"

namespace lehmer {

// Gets the course of a test as numbers, on the test's thread.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  // Again after each rollback. `gpu` is null on the CPU.
  virtual void started(const TestState& /*state*/, const Engine& /*engine*/, const Gpu* /*gpu*/) {}
  virtual void advanced(const LiveProgress& /*progress*/) {}
  virtual void restart_estimate() {}
  virtual void reported(const Report& /*report*/) {}
  virtual void rolled_back(const Rollback& /*rollback*/) {}
  virtual void verified(std::uint32_t /*iteration*/, double /*check_seconds*/) {}
  virtual void stopped(const TestState& /*state*/, const fs::path& /*checkpoint*/) {}
  virtual void paused() {}
  virtual void finished(const Result& /*result*/) {}
  virtual void recorded() {}
};

// The order of the steps makes a crash between any two harmless: the finished state is saved, the
// result is recorded, the caller removes the work line, and only then do the files go.
class TestRun final : TestHost {
 public:
  // Reads the test's own checkpoints. Throws CheckpointError if one is of another test or version.
  TestRun(const TestPlan& plan, const RunContext& context, RunObserver& observer)
      : plan_(plan), context_(context), observer_(observer) {}

  // Whether an earlier run got as far as recording the result.
  [[nodiscard]] bool is_recorded() const { return saved_.is_recorded(); }

  // Nothing if it has stopped and saved before the end. Throws CheckpointError if there are saves,
  // but none is sound.
  [[nodiscard]] std::optional<Result> run();

  // Repeats `steps` as ResultRecorder::insist_on does. One of them must be `record_result`, which
  // appends the result under that AID and keeps a prime's evidence.
  void insist_on(const std::function<void()>& steps);
  void record_result(const std::string& aid, const Rights& if_new);

  // The rest of `record_result`, for a run that got as far as appending the result.
  void after_result() { saved_.note_recorded(); }

  // Whether the result, of this run or an earlier one, has its kind's ending status.
  [[nodiscard]] bool ends_its_line() const;

  void remove_files() { saved_.remove_files(); }

 private:
  std::unique_ptr<Engine> make_engine(std::uint32_t min_length) override {
    return choice_.value().make(min_length);
  }
  std::unique_ptr<Engine> make_engine_with_headroom(std::uint32_t min_length,
                                                    double bits) override {
    return choice_.value().make(min_length, bits);
  }
  bool stop_requested() override;
  StateKeeper& keeper() override { return saver_; }
  void on_disproved(std::uint32_t iteration) override;
  void on_wait_for_verdict() override;
  void on_start(const TestState& state, const Engine& engine) override;
  void on_batch(std::uint32_t iteration, double seconds_per_iteration) override;
  void on_report(const Report& report) override { observer_.reported(report); }
  void on_rollback(const Rollback& rollback) override { observer_.rolled_back(rollback); }
  void on_verified(std::uint32_t iteration, double seconds) override {
    observer_.verified(iteration, seconds);
  }

  EngineSource engines();
  [[nodiscard]] double squarings_left() const;
  TestState first_state();
  TestOutcome run_with_breaks(TestState state);
  void wait_while_paused();
  [[nodiscard]] bool must_stop() const;
  void conclude(bool may_be_recorded);
  [[noreturn]] void end_unsaved(const std::exception_ptr& cause) const;

  const TestPlan& plan_;
  const RunContext& context_;
  RunObserver& observer_;
  RunControls controls_ = plan_.controls();  // the loop reads these before every batch
  Outboxes outboxes_{plan_, context_};
  std::unique_ptr<Task> task_ = plan_.work.kind->make_task({plan_, outboxes_, context_});
  SavedTest saved_{*task_, {plan_, outboxes_, context_}};
  std::shared_ptr<const TestState> state_;  // found, and later reached
  fs::path imported_from_;

  std::optional<EngineChoice> choice_;
  bool new_length_wanted_ = false;
  bool is_pausing_ = false;
  LiveProgress progress_{plan_.work};
  RecentPace pace_;
  std::optional<LiveProgressWriter> progress_file_;
  std::optional<ResultRecorder> recorder_;
  StateSaver saver_{saved_.checkpoints, *task_, {plan_, outboxes_, context_}};  // last: has threads
};

}  // namespace lehmer
