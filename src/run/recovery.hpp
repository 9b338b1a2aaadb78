// What a failed check is, and how far a test goes to get past it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "engine/engine.hpp"
#include "run/error_counts.hpp"

namespace lehmer {

// The message is a noun phrase, such as "round-off 0.4531".
struct Fault : Error {
  Fault(ErrorCounts::Count its_count, const std::string& what) : Error(what), count(its_count) {}

  ErrorCounts::Count count;
};

// A failed CUDA call, while a new engine may yet help, and once none does.
Fault gpu_fault(const DeviceError& cause);
DeviceLost gpu_lost(const DeviceError& cause);

// Throws a Fault unless `health` is sound.
void require_sound(const Health& health, float round_off_limit);

// The faults that have kept a test from getting past one place.
class Retries {
 public:
  enum class Remedy { try_again, longer_fft, give_up };

  // One more try at the same length, then two longer lengths.
  Remedy after_fault_at(std::uint32_t iteration);

  // The check that failed has now passed at this iteration.
  void passed(std::uint32_t iteration);

 private:
  int faults_ = 0;
  std::uint32_t furthest_ = 0;
};

// The min_fft_length that rules this engine's length out, or 0 if it has no transform.
std::uint32_t longer_than(const Engine& engine);

// For Remedy::give_up. `fault` is a noun phrase, and `progress` says what has been kept, if
// anything.
ArithmeticError persistent_fault(std::string_view fault, std::string_view progress = "");

}  // namespace lehmer
