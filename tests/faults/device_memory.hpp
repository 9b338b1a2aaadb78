// The seam through which tests damage a GPU engine. The linker sends the product's calls of
// cudaMalloc and cudaFree here, so the product has no code for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "faults/spoil.hpp"

namespace lehmer::faults {

using Allocation = std::span<std::uint32_t>;

// Those that the calling thread has made and not freed, oldest first.
std::vector<Allocation> allocations();

// Each word becomes (word & keep) ^ toggle.
struct Damage {
  Allocation words;
  std::uint32_t keep;
  std::uint32_t toggle;
};

// saboteur.cu supplies the rest for a real GPU, and emulated_saboteur.cpp for the emulator.

// In nanoseconds, or in the emulator's steps.
std::uint64_t device_clock();

// Does the damage while the engine runs, after `fraction` of a span of the clock.
void damage_later(const Damage& damage, double fraction, std::uint64_t span);

// Returns when the damage is done.
void wait_for_damage();

// Sets the fault in the cores while no kernel runs, and returns what became of the last.
Aim exchange_aim(const Aim& aim);

}  // namespace lehmer::faults
