// Saves checkpoints on a thread of its own, so that the GPU goes on meanwhile.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/errors.hpp"
#include "work/test_state.hpp"

namespace lehmer {

class CheckpointWriter {
 public:
  using Save = std::function<void(const TestState&)>;

  // What `save` throws is passed to `warn`. Both are called on the writer's thread.
  CheckpointWriter(Save save, Warn warn);

  // Returns at once. If the disk lags, a state that is still waiting gives way to this one.
  void submit(std::shared_ptr<const TestState> state);

  // Waits for the disk. False if the last state that was submitted could not be saved.
  [[nodiscard]] bool flush();

 private:
  void write_until(const std::stop_token& stop);

  Save save_;
  Warn warn_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const TestState> waiting_;
  bool writing_ = false;
  bool saved_ = true;
  std::jthread thread_;  // last, so that it ends, with nothing left waiting, before the rest does
};

}  // namespace lehmer
