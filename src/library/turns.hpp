// Lets threads use something one at a time. Unlike with a mutex, a wait can be cancelled, and a
// callback that comes back in gets an error and not a deadlock.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "library/caller.hpp"

namespace lehmer::library {

class Turns {
 public:
  class Turn {
   public:
    Turn(Turns& turns, const Call& call) : turns_(turns) {
      while (!turns_.try_take()) call->throw_if_cancelled();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { turns_.give_up(); }

   private:
    Turns& turns_;
  };

 private:
  bool try_take() {
    std::unique_lock lock(mutex_);
    if (holder_ == std::this_thread::get_id()) {
      throw UsageError("a ring cannot be used from one of its own callbacks");
    }
    const auto is_free = [this] { return holder_ == std::thread::id(); };
    if (!freed_.wait_for(lock, std::chrono::milliseconds(100), is_free)) return false;
    holder_ = std::this_thread::get_id();
    return true;
  }

  void give_up() {
    const std::scoped_lock lock(mutex_);
    holder_ = {};
    freed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::thread::id holder_;
};

}  // namespace lehmer::library
