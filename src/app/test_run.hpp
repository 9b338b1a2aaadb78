// One Lucas-Lehmer test, from its start or any program's checkpoint to its result. The caller holds
// the exponent's Claim.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "app/console.hpp"
#include "app/ll_display.hpp"
#include "app/settings.hpp"
#include "engine/factory.hpp"
#include "work/checkpoint_writer.hpp"
#include "work/live_progress.hpp"
#include "work/peer_files.hpp"
#include "work/result.hpp"

namespace lehmer {

struct TestPlan {
  // Which mode of AutoPrimeNet may be reading the progress.
  enum class Watcher { none, cudalucas, prpll };

  Exponent exponent;
  EngineRequest request;
  std::optional<std::uint32_t> wished_length{};  // yields to the request, and if it is unsafe
  std::optional<std::uint32_t> shift{};          // random if absent
  Watcher watcher = Watcher::none;
  std::uint32_t worker_number = 0;  // for Watcher::prpll
};

// The order of the steps makes a crash between any two harmless: the finished state is saved, the
// result is recorded, the caller removes the work line, and only then do the files go.
class TestRun final : LlHost {
 public:
  // Finds the state to resume from. Throws CheckpointError if there are files, but none is sound.
  TestRun(TestPlan plan, const LiveSettings& settings, Console& console);

  // The result of the state that was found, if a run got as far as recording it.
  [[nodiscard]] std::optional<RecordedResult> earlier_result() const;

  // False if it has stopped and saved before the end.
  [[nodiscard]] bool run();

  // Appends the result, unless an earlier run did. Throws FileError or Interrupted.
  void record_result(const std::string& aid);

  // Of every program. A later `run` starts from the beginning.
  void remove_files();

 private:
  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override;
  bool stop_requested() override;
  void save(std::shared_ptr<const LlState> state) override;
  void on_start(const LlState& state, const Engine& engine) override;
  void on_batch(std::uint32_t iteration, double seconds_per_iteration) override;
  void on_report(const LlReport& report) override { display_.reported(report); }
  void on_rollback(const LlRollback& rollback) override { display_.rolled_back(rollback); }

  void find_saved_state();
  void adopt_wished_length();
  LlState first_state();
  void follow_settings();
  void step_length(int steps);
  void note_unused_settings();
  void write_copies(const LlState& state);
  [[nodiscard]] std::optional<RecordedResult> result_of(const LlState& state) const;

  TestPlan plan_;
  const LiveSettings& live_settings_;
  unsigned settings_version_;
  Settings settings_;
  LlSettings test_settings_;  // the driver reads these before every batch
  Console& console_;
  Warn warn_;
  LlDisplay display_;

  std::shared_ptr<const LlState> state_;  // found, and later reached
  bool resumed_ = false;
  std::filesystem::path imported_from_;

  std::optional<EngineFactory> factory_;
  std::optional<EngineKind> engine_kind_;
  std::atomic<std::uint32_t> fft_length_ = 0;
  std::string device_;
  bool new_length_wanted_ = false;

  std::optional<LiveProgressWriter> progress_;
  CheckpointStore checkpoints_;
  PeerFiles peer_files_;
  CheckpointWriter writer_;  // last, because its thread uses the rest
};

}  // namespace lehmer
