// One test, from its start or any program's checkpoint to its result. The caller holds
// the exponent's Claim.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "app/console.hpp"
#include "app/run_display.hpp"
#include "app/settings.hpp"
#include "engine/factory.hpp"
#include "queue/work_queue.hpp"
#include "run/checkpoint_writer.hpp"
#include "run/live_progress.hpp"
#include "run/saved_test.hpp"
#include "run/task.hpp"

namespace lehmer {

struct TestPlan {
  Assignment work;
  EngineRequest request;
  std::optional<std::uint32_t> wished_length{};  // yields to the request, and if it is unsafe
  std::optional<std::uint32_t> shift{};          // random if absent
  SavedTest::Origin origin = SavedTest::Origin::command_line;
  std::optional<Assignment> related_line{};  // see SavedTest
  Audience audience = Audience::gimps;
  std::size_t workers = 1;
  std::function<void()> on_gpu_free{};  // called if the check of the last residue takes a while
};

// The order of the steps makes a crash between any two harmless: the finished state is saved, the
// result is recorded, the caller removes the work line, and only then do the files go.
class TestRun final : TestHost {
 public:
  // Reads the test's own checkpoints. Throws CheckpointError if one is of another test or version.
  TestRun(TestPlan plan, const LiveSettings& settings, Console& console);

  // Whether an earlier run got as far as recording the result.
  [[nodiscard]] bool is_recorded() const { return saved_.is_recorded(); }

  // False if it has stopped and saved before the end. Throws CheckpointError if there are saves,
  // but none is sound.
  [[nodiscard]] bool run();

  // Appends the result and keeps a prime's evidence, as ResultRecorder::insist_on does. A
  // `transaction` does more around that, and passes on the AID as it is by then.
  using Transaction = std::function<void(const WorkQueue::Record&)>;
  void record_result(const Transaction& transaction = {});

  // The rest of `record_result`, for a run that got as far as appending the result.
  void after_result() { saved_.note_recorded(); }

  void remove_files() { saved_.remove_files(); }

 private:
  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override;
  bool stop_requested() override;
  void save(std::shared_ptr<const TestState> state) override;
  void save_verified(std::shared_ptr<const TestState> state, double check_seconds) override;
  bool last_save_was_damaged() override;
  void save_evidence(const TestState& decisive, const TestState& earlier) override;
  std::vector<TestState> stored_states(const TestState& found) override;
  void on_disproved(std::uint32_t iteration) override;
  void on_wait_for_verdict() override;
  void on_start(const TestState& state, const Engine& engine) override;
  void on_batch(std::uint32_t iteration, double seconds_per_iteration) override;
  void on_report(const Report& report) override { display_.reported(report); }
  void on_rollback(const Rollback& rollback) override { display_.rolled_back(rollback); }

  Workbench workbench();
  void announce_start(const TestState& state);
  bool conclude();
  void adopt_wished_length();
  TestState first_state();
  void follow_settings();
  void step_length(int steps);
  void note_unused_settings();
  void write_files(const TestState& state);
  void write_evidence();

  TestPlan plan_;
  Exponent exponent_;
  const LiveSettings& live_settings_;
  unsigned settings_version_;
  Settings settings_;
  TestSettings test_settings_;  // the driver reads these before every batch
  Console& console_;
  Warn warn_;
  TestDisplay display_;

  Outboxes outboxes_;
  std::unique_ptr<Task> task_;
  SavedTest saved_;
  std::shared_ptr<const TestState> state_;  // found, and later reached
  std::optional<Result> result_;
  bool may_be_recorded_ = false;
  std::optional<std::pair<TestState, TestState>> unwritten_evidence_;
  std::filesystem::path imported_from_;

  std::shared_ptr<EngineFactory> factory_;
  std::optional<EngineKind> engine_kind_;
  std::atomic<std::uint32_t> fft_length_ = 0;
  std::string device_;
  bool new_length_wanted_ = false;
  std::atomic<bool> save_was_damaged_ = false;

  std::optional<LiveProgressWriter> progress_;
  // Last, because their threads use the rest.
  CheckpointWriter writer_;
  CheckpointWriter verified_writer_;
};

}  // namespace lehmer
