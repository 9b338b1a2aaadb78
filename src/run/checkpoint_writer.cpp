#include "run/checkpoint_writer.hpp"

#include <utility>

namespace lehmer {

CheckpointWriter::CheckpointWriter(Save save, Warn warn)
    : save_(std::move(save)), warn_(std::move(warn)), thread_([this] { write_until_closed(); }) {}

CheckpointWriter::~CheckpointWriter() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void CheckpointWriter::submit(std::shared_ptr<const TestState> state) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(state);
  changed_.notify_all();
}

bool CheckpointWriter::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !waiting_ && !writing_; });
  return saved_;
}

void CheckpointWriter::write_until_closed() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return waiting_ || closed_; });
    if (!waiting_) return;
    const auto state = std::exchange(waiting_, nullptr);
    writing_ = true;
    lock.unlock();
    bool saved = true;
    try {
      save_(*state);
    } catch (const std::exception& error) {
      saved = false;
      warn_("iteration " + std::to_string(state->iteration) + " was not saved: " + error.what());
    }
    lock.lock();
    writing_ = false;
    saved_ = saved;
    changed_.notify_all();
  }
}

}  // namespace lehmer
