// Saves checkpoints on a thread of its own, so that the GPU goes on meanwhile.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/errors.hpp"
#include "run/state.hpp"

namespace lehmer {

class CheckpointWriter {
 public:
  using Save = std::function<void(const TestState&)>;

  // What `save` throws is passed to `warn`. Both are called on the writer's thread.
  CheckpointWriter(Save save, Warn warn);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  ~CheckpointWriter();

  // Returns at once. If the disk lags, a state that is still waiting gives way to this one.
  void submit(std::shared_ptr<const TestState> state);

  // Waits for the disk. False if the last state that was submitted could not be saved.
  [[nodiscard]] bool flush();

 private:
  void write_until_closed();

  Save save_;
  Warn warn_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const TestState> waiting_;
  bool writing_ = false;
  bool saved_ = true;
  bool closed_ = false;  // not a stop token: with MinGW, a wait on one can miss the stop and hang
  std::jthread thread_;  // last, so that it ends, with nothing left waiting, before the rest does
};

}  // namespace lehmer
