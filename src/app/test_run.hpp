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
#include "app/settings.hpp"
#include "app/task.hpp"
#include "app/test_display.hpp"
#include "engine/factory.hpp"
#include "work/checkpoint_store.hpp"
#include "work/checkpoint_writer.hpp"
#include "work/live_progress.hpp"
#include "work/results_file.hpp"

namespace lehmer {

struct TestPlan {
  // Which mode of AutoPrimeNet may be reading the progress.
  enum class Watcher { none, cudalucas, prpll };

  Assignment work;
  EngineRequest request;
  std::optional<std::uint32_t> wished_length{};  // yields to the request, and if it is unsafe
  std::optional<std::uint32_t> shift{};          // random if absent
  Watcher watcher = Watcher::none;
  std::uint32_t worker_number = 0;      // for Watcher::prpll
  std::function<void()> on_gpu_free{};  // called if the check of the last residue takes a while
};

// The order of the steps makes a crash between any two harmless: the finished state is saved, the
// result is recorded, the caller removes the work line, and only then do the files go.
class TestRun final : TestHost {
 public:
  // Finds the state to resume from. Throws CheckpointError if there are files, but none is sound;
  // `run` does the same for other programs' files.
  TestRun(TestPlan plan, const LiveSettings& settings, Console& console);

  // The result of the state that was found, if a run got as far as recording it.
  [[nodiscard]] std::optional<RecordedResult> earlier_result() const;

  // False if it has stopped and saved before the end.
  [[nodiscard]] bool run();

  // Appends the result and keeps a prime's evidence, as ResultRecorder::insist_on does. A
  // `transaction` does more around that, and passes on the AID as it is by then.
  using Record = std::function<void(const std::string& aid)>;
  using Transaction = std::function<void(const Record&)>;
  void record_result(const std::string& aid, const Transaction& transaction = {});

  // The rest of `record_result`, for a run that got as far as appending the result.
  void after_result() { task_->after_result(); }

  // Of every program. A later `run` starts from the beginning.
  void remove_files();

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
  void take_over();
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

  std::unique_ptr<Task> task_;
  std::shared_ptr<const TestState> state_;  // found, and later reached
  std::optional<Result> result_;
  bool resumed_ = false;
  std::optional<std::pair<TestState, TestState>> unwritten_evidence_;
  std::filesystem::path imported_from_;

  std::shared_ptr<EngineFactory> factory_;
  std::optional<EngineKind> engine_kind_;
  std::atomic<std::uint32_t> fft_length_ = 0;
  std::string device_;
  bool new_length_wanted_ = false;
  std::atomic<bool> save_was_damaged_ = false;

  std::optional<LiveProgressWriter> progress_;
  CheckpointStore checkpoints_;
  // Last, because their threads use the rest.
  CheckpointWriter writer_;
  CheckpointWriter verified_writer_;
};

}  // namespace lehmer
