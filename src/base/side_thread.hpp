// A thread for calls that may never return, such as a wait inside CUDA or a write to a pipe that
// nobody reads. Nothing can end such a call, but its caller can leave the thread behind.
#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace lehmer {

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

  // Waits for `job`, which must own all that it uses, and passes on what it throws. Once a job has
  // been left behind, no other is run, and each has the same outcome.
  Outcome run(std::function<void()> job, Patience patience);

  // Then the process must end without running exit handlers, since they would wait too.
  static bool any_left_behind();

 private:
  struct Post;

  std::shared_ptr<Post> post_;
  Outcome outcome_ = Outcome::done;
  std::thread thread_;
};

}  // namespace lehmer
