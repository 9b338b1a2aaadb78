// One fault: a flipped bit or a random value, in one word of 32 bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "device/portable.cuh"
#include "device/sites.hpp"

namespace lehmer::faults {

struct Spoil {
  LEHMER_HOST_DEVICE void apply(void* memory, std::size_t bytes) const {
    if (bytes < 4) return;
    char* const at = static_cast<char*>(memory) + place % (bytes / 4) * 4;
    std::uint32_t word = 0;
    memcpy(&word, at, 4);
    word = (word & keep) ^ toggle;
    memcpy(at, &word, 4);
  }

  std::uint32_t place;  // the word, modulo their number
  std::uint32_t keep;
  std::uint32_t toggle;
};

// A fault in a card's cores. It waits for one thread of each kernel to expose values of one site.
struct Aim {
  static constexpr std::uint32_t never = ~0U;

  [[nodiscard]] LEHMER_HOST_DEVICE bool has_struck() const { return seen > victim; }

  // For the thread and the block that are given, out of those of the running kernel.
  LEHMER_HOST_DEVICE void visit(void* memory, std::size_t bytes, unsigned its_thread,
                                unsigned threads, unsigned its_block, unsigned blocks) {
    const bool is_chosen = its_thread == std::uint64_t{thread} * threads >> 32 &&
                           its_block == std::uint64_t{block} * blocks >> 32;
    if ((is_chosen || site == kernels::Site::ledger) && seen++ == victim)
      spoil.apply(memory, bytes);
  }

  kernels::Site site = static_cast<kernels::Site>(-1);
  std::uint32_t thread = 0;  // both as fractions of 2^32
  std::uint32_t block = 0;
  Spoil spoil{};
  std::uint32_t victim = never;  // which of those values is spoilt
  std::uint32_t seen = 0;
};

}  // namespace lehmer::faults
