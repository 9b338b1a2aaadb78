// Damages memory between two of the emulator's blocks or copies.
#include <cuda_runtime.h>

#include <utility>

#include "device/exposure.cuh"
#include "faults/device_memory.hpp"

namespace lehmer::faults {

std::uint64_t device_clock() { return emulator::clock.steps; }

void damage_later(const Damage& damage, double fraction, std::uint64_t span) {
  emulator::clock.alarm_step =
      device_clock() + static_cast<std::uint64_t>(fraction * static_cast<double>(span));
  emulator::clock.alarm = [damage] {
    for (std::uint32_t& word : damage.words) word = (word & damage.keep) ^ damage.toggle;
  };
}

void wait_for_damage() {
  if (emulator::clock.alarm) std::exchange(emulator::clock.alarm, nullptr)();
}

Aim exchange_aim(const Aim& aim) { return std::exchange(emulated_aim, aim); }

}  // namespace lehmer::faults
