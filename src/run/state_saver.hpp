// Takes a running test's states to the disk: its checkpoints, their copies, and a prime's evidence.
#pragma once

#include <fmt/format.h>

#include <atomic>
#include <exception>
#include <optional>
#include <utility>

#include "run/checkpoint_writer.hpp"
#include "run/task.hpp"

namespace lehmer {

class StateSaver final : public StateKeeper {
 public:
  StateSaver(CheckpointStore& checkpoints, Task& task, const TaskSetup& setup)
      : checkpoints_(checkpoints),
        task_(task),
        plan_(setup.plan),
        outboxes_(setup.outboxes),
        events_(setup.context.events) {}

  void save(std::shared_ptr<const TestState> state) override {
    // A disk that needs more than an interval for a save holds the test up, and so bounds the loss.
    writer_.flush();
    writer_.submit(std::move(state));
  }

  void save_verified(std::shared_ptr<const TestState> state) override {
    if (!state->finished()) verified_writer_.submit(std::move(state));
  }

  bool last_save_was_damaged() override {
    writer_.flush();
    return save_was_damaged_.exchange(false);
  }

  void save_evidence(const TestState& decisive, const TestState& earlier) override {
    unwritten_evidence_ = {decisive, earlier};
    try {
      write_evidence();
    } catch (const FileError& cause) {
      events_.warn(cause.what());  // it is tried again with the result
    }
  }

  std::vector<TestState> stored_states(const TestState& found) override {
    writer_.flush();
    auto states = checkpoints_.all_states();
    task_.revise_stored(states, found);
    return states;
  }

  // Waits for the disk. Returns the failure of the last `save`, if any.
  std::exception_ptr flush() {
    verified_writer_.flush();
    return writer_.flush();
  }

  // Unless `save_evidence` has managed that. Throws FileError.
  void write_evidence() {
    if (!unwritten_evidence_) return;
    const auto& [decisive, earlier] = *unwritten_evidence_;
    const auto file = checkpoints_.save_evidence(decisive, earlier);
    try {
      writer_.flush();  // it shows the progress in the same files
      const bool is_earlier = earlier.iteration != 0 && earlier.iteration < decisive.iteration;
      if (outboxes_.is_sent()) task_.show_evidence(is_earlier ? earlier : decisive, fft_length);
    } catch (const FileError& cause) {
      events_.warn(cause.what());
    }
    unwritten_evidence_.reset();
    events_.notice(
        fmt::format("Keeping {}, so that others can confirm the result.", file.string()));
  }

  std::atomic<FftLength> fft_length{};  // in use, which some copies record

 private:
  // Copies are made only once our own checkpoint is on the disk.
  void write_files(const TestState& state) {
    task_.before_checkpoint();
    try {
      checkpoints_.save(state);
    } catch (const DamagedMemory&) {
      save_was_damaged_ = true;
      throw;
    }
    const auto attempt = [&](auto write) {
      try {
        write();
      } catch (const std::exception& error) {
        events_.warn_once(cause_of(error));
      }
    };
    if (const auto folder = plan_.controls().keep_folder) {
      attempt([&] { task_.keep_copy(*folder, state, fft_length); });
    }
    if (state.finished() || plan_.origin != TestPlan::Origin::queue) return;
    attempt([&] { task_.show_progress(state, fft_length); });
  }

  void write_verified(const TestState& state) {
    task_.before_checkpoint();
    checkpoints_.save_verified(state);
  }

  CheckpointStore& checkpoints_;
  Task& task_;
  const TestPlan& plan_;
  const Outboxes& outboxes_;
  EventSink& events_;
  std::optional<std::pair<TestState, TestState>> unwritten_evidence_;
  std::atomic<bool> save_was_damaged_ = false;

  // Last, because their threads use the rest.
  CheckpointWriter writer_{[this](const TestState& state) { write_files(state); },
                           warn_on(events_)};
  CheckpointWriter verified_writer_{[this](const TestState& state) { write_verified(state); },
                                    warn_on(events_)};
};

}  // namespace lehmer
