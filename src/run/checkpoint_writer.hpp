// Saves checkpoints on a thread of its own, so that the GPU goes on meanwhile.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "base/errors.hpp"
#include "base/side_thread.hpp"
#include "run/state.hpp"

namespace lehmer {

class CheckpointWriter {
 public:
  using Save = std::function<void(const TestState&)>;

  // What `save` throws is passed to `warn`. Both are called on the writer's thread.
  CheckpointWriter(Save save, Warn warn) : save_(std::move(save)), warn_(std::move(warn)) {}

  // If the disk lags, a state that is still waiting gives way to this one.
  void submit(std::shared_ptr<const TestState> state) {
    const std::scoped_lock lock(mutex_);
    last_ = thread_.start(
        [this, state = std::move(state)]() mutable { write(*std::exchange(state, nullptr)); });
  }

  // Waits for the disk. Returns why the last state that was submitted could not be saved, if so.
  std::exception_ptr flush() {
    const std::scoped_lock lock(mutex_);
    if (last_.valid()) last_.get();
    return failure_;
  }

 private:
  void write(const TestState& state) {
    try {
      save_(state);
      failure_ = nullptr;
    } catch (const std::exception& error) {
      failure_ = std::current_exception();
      warn_("iteration " + std::to_string(state.iteration) + " was not saved: " + cause_of(error));
    }
  }

  Save save_;
  Warn warn_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::future<void> last_;
  SideThread thread_;  // last, so that it ends, with nothing left waiting, before the rest does
};

}  // namespace lehmer
