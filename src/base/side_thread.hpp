// A thread that does one job at a time for its owner. Some may never return, such as a wait inside
// CUDA or a write to a pipe that nobody reads. Then the owner can leave the thread behind.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "base/stop.hpp"

namespace lehmer {

// While one lives, its thread's calls of run_detached leave nothing running: its end waits for
// them. That is for a caller whose process goes on.
class JoinScope {
 public:
  JoinScope();
  JoinScope(const JoinScope&) = delete;
  JoinScope& operator=(const JoinScope&) = delete;
  ~JoinScope();

  // In the calling thread's scope, or detached if it has none.
  static void start(std::packaged_task<void()> job);

 private:
  JoinScope* outer_;
  std::vector<std::future<void>> running_;
};

// For work in GMP, which cannot be interrupted, and which a stop must not wait minutes for. `job`
// must own all that it uses.
template <class Job>
auto run_detached(Job job) {
  std::packaged_task<decltype(job())()> task(std::move(job));
  auto outcome = task.get_future();
  JoinScope::start(std::packaged_task<void()>(std::move(task)));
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
