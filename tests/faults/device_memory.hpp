// The seam through which tests damage a GPU engine. The linker sends the product's calls of
// cudaMalloc, cudaFree and cudaMemcpyAsync here, so the product has no code for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lehmer::faults {

using Allocation = std::span<std::uint32_t>;

// Those that the calling thread has made and not freed, oldest first.
std::vector<Allocation> allocations();

// Flips this bit, modulo their number, in the calling thread's next copy of a whole register to the
// host.
void flip_in_next_copy_to_host(std::size_t bit);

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

}  // namespace lehmer::faults
