// How long work hears that it should end.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "base/stopwatch.hpp"

namespace lehmer {

// True from the request on. It is polled, since a signal handler can only raise a flag.
using StopToken = std::function<bool()>;

inline bool never_stop() { return false; }

inline void pause_unless_stopped(double seconds, const StopToken& stop) {
  for (const Stopwatch paused; paused.seconds() < seconds && !stop();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace lehmer
