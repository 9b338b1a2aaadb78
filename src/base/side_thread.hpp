// A thread that does one job at a time for its owner. Some may never return, such as a wait inside
// CUDA or a write to a pipe that nobody reads. Then the owner can leave the thread behind.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "base/stop.hpp"

namespace lehmer {

// For work in GMP, which cannot be interrupted, and which a stop must not wait minutes for. `job`
// must own all that it uses. The thread must outlive detach(), or MinGW's pthreads may lose the
// next thread that is started.
template <class Job>
auto run_detached(Job job) {
  std::packaged_task<decltype(job())()> task(std::move(job));
  auto outcome = task.get_future();
  std::promise<void> detached;
  std::thread([task = std::move(task), is_detached = detached.get_future()]() mutable {
    is_detached.wait();
    task();
  }).detach();
  detached.set_value();
  return outcome;
}

class SideThread {
 public:
  struct Patience {
    double seconds;
    double seconds_after_stop;  // from a request to stop
  };
  enum class Outcome { done, timed_out, stopped };

  SideThread();
  SideThread(const SideThread&) = delete;
  SideThread& operator=(const SideThread&) = delete;
  ~SideThread();

  // A job that has not begun gives way to this one. The destructor waits for the last.
  std::future<void> start(std::function<void()> job);

  // Waits for `job`, which must own all that it uses, and passes on what it throws. Once a job has
  // been left behind, no other is run, and each has the same outcome.
  Outcome run(std::function<void()> job, Patience patience, const StopToken& stop);

  // Then the process must end without running exit handlers, since they would wait too.
  static bool any_left_behind();

 private:
  struct Mailbox;

  std::shared_ptr<Mailbox> mailbox_;
  Outcome outcome_ = Outcome::done;
  std::thread thread_;
};

}  // namespace lehmer
