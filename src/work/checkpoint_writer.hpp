// Saves checkpoints on a thread of its own, so that the GPU never waits for the disk.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "work/checkpoint_store.hpp"

namespace lehmer {

class CheckpointWriter {
 public:
  using AfterSave = std::function<void(const LlState&)>;

  // A failed save is passed to `warn`, and the older files stay. A state that is on the disk is
  // passed to `after_save`, which must not throw. Both are called on the writer's thread.
  CheckpointWriter(CheckpointStore& store, Warn warn, AfterSave after_save = {});

  // Returns at once. If the disk lags, a state that is still waiting gives way to this one.
  void submit(std::shared_ptr<const LlState> state);

  // Waits for the disk. False if the last state that was submitted could not be saved.
  [[nodiscard]] bool flush();

 private:
  void write_until(const std::stop_token& stop);

  CheckpointStore& store_;
  Warn warn_;
  AfterSave after_save_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const LlState> waiting_;
  bool writing_ = false;
  bool saved_ = true;
  std::jthread thread_;  // last, so that it ends, with nothing left waiting, before the rest does
};

}  // namespace lehmer
