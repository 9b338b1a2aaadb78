#include "base/side_thread.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <utility>

#include "platform/platform.hpp"

namespace lehmer {
namespace {

std::atomic<bool> has_left_a_thread{false};

}  // namespace

// What the thread owns, and so keeps if it is left behind.
struct SideThread::Post {
  void serve() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return job.valid() || closed; });
      if (!job.valid()) return;
      auto next = std::move(job);
      lock.unlock();
      next();
      next = {};
      lock.lock();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::packaged_task<void()> job;
  bool closed = false;
};

SideThread::SideThread()
    : post_(std::make_shared<Post>()), thread_([post = post_] { post->serve(); }) {}

SideThread::~SideThread() {
  if (outcome_ != Outcome::done) thread_.detach();  // while it is sure to be running
  {
    const std::scoped_lock lock(post_->mutex);
    post_->closed = true;
    post_->changed.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

SideThread::Outcome SideThread::run(std::function<void()> job, Patience patience) {
  if (outcome_ != Outcome::done) return outcome_;
  std::packaged_task<void()> task(std::move(job));
  auto result = task.get_future();
  {
    const std::scoped_lock lock(post_->mutex);
    post_->job = std::move(task);
  }
  post_->changed.notify_one();
  // In steps, so that time in which the whole process is suspended counts as one.
  const std::chrono::duration<double> step(0.125);
  while (result.wait_for(step) != std::future_status::ready) {
    patience.seconds -= step.count();
    if (platform::stop_requested()) patience.seconds_after_stop -= step.count();
    if (patience.seconds > 0 && patience.seconds_after_stop > 0) continue;
    has_left_a_thread = true;
    return outcome_ = patience.seconds > 0 ? Outcome::stopped : Outcome::timed_out;
  }
  result.get();
  return Outcome::done;
}

bool SideThread::any_left_behind() { return has_left_a_thread; }

}  // namespace lehmer
