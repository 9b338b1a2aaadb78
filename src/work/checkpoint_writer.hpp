// Saves checkpoints on a thread of its own, so that the GPU never waits for the disk.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "work/checkpoint_store.hpp"

namespace lehmer {

class CheckpointWriter {
 public:
  // A failed save is passed to `warn`, on the writer's thread, and the older files stay.
  CheckpointWriter(CheckpointStore& store, CheckpointStore::Warn warn);

  // Returns at once. If the disk lags, a state that is still waiting gives way to this one.
  void submit(std::shared_ptr<const LlState> state);

  // Waits for the disk. False if the last state that was submitted could not be saved.
  [[nodiscard]] bool flush();

 private:
  void write_until(const std::stop_token& stop);

  CheckpointStore& store_;
  CheckpointStore::Warn warn_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const LlState> waiting_;
  bool writing_ = false;
  bool saved_ = true;
  std::jthread thread_;  // last, so that it ends, with nothing left waiting, before the rest does
};

}  // namespace lehmer
