#pragma once

#include <chrono>
#include <thread>

#include "base/stopwatch.hpp"
#include "platform/platform.hpp"

namespace lehmer {

inline void pause_unless_stopped(double seconds) {
  for (const Stopwatch paused; paused.seconds() < seconds && !platform::stop_requested();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace lehmer
