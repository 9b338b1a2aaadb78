#include "base/side_thread.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace lehmer {
namespace {

std::atomic<bool> has_left_a_thread{false};
thread_local JoinScope* innermost_scope = nullptr;

}  // namespace

JoinScope::JoinScope() : outer_(std::exchange(innermost_scope, this)) {}

// The end of a future from std::async joins its thread.
JoinScope::~JoinScope() { innermost_scope = outer_; }

void JoinScope::start(std::packaged_task<void()> job) {
  if (innermost_scope != nullptr) {
    auto& running = innermost_scope->running_;
    std::erase_if(running, [](const std::future<void>& earlier) {
      return earlier.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    running.push_back(std::async(std::launch::async, std::move(job)));
    return;
  }
  // The thread must outlive detach(), or MinGW's pthreads may lose the next thread that is started.
  std::promise<void> detached;
  std::thread([job = std::move(job), is_detached = detached.get_future()]() mutable {
    is_detached.wait();
    job();
  }).detach();
  detached.set_value();
}

// What the thread owns, and so keeps if it is left behind.
struct SideThread::Mailbox {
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
  bool closed = false;  // not a std::stop_token: with MinGW, a wait on one can miss the stop
};

SideThread::SideThread()
    : mailbox_(std::make_shared<Mailbox>()), thread_([mailbox = mailbox_] { mailbox->serve(); }) {}

SideThread::~SideThread() {
  if (outcome_ != Outcome::done) thread_.detach();  // while it is sure to be running
  {
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->closed = true;
    mailbox_->changed.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

std::future<void> SideThread::start(std::function<void()> job) {
  std::packaged_task<void()> task(std::move(job));
  auto result = task.get_future();
  {
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->job = std::move(task);
  }
  mailbox_->changed.notify_one();
  return result;
}

SideThread::Outcome SideThread::run(std::function<void()> job, Patience patience,
                                    const StopToken& stop) {
  if (outcome_ != Outcome::done) return outcome_;
  auto result = start(std::move(job));
  // In steps, so that time in which the whole process is suspended counts as one.
  const std::chrono::duration<double> step(0.125);
  while (result.wait_for(step) != std::future_status::ready) {
    patience.seconds -= step.count();
    if (stop()) patience.seconds_after_stop -= step.count();
    if (patience.seconds > 0 && patience.seconds_after_stop > 0) continue;
    has_left_a_thread = true;
    return outcome_ = patience.seconds > 0 ? Outcome::stopped : Outcome::timed_out;
  }
  result.get();
  return Outcome::done;
}

bool SideThread::any_left_behind() { return has_left_a_thread; }

}  // namespace lehmer
