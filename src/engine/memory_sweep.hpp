// A stretch of device memory under test.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/pattern.hpp"

namespace lehmer {

using kernels::MemoryPattern;

struct MemoryFaults {
  std::uint64_t words = 0;  // read wrong, over all rounds
  std::uint64_t bits = 0;   // the positions within a word that were ever wrong
};

class TestMemory {
 public:
  static constexpr std::size_t block_bytes = std::size_t{25} << 20;

  virtual ~TestMemory() = default;

  [[nodiscard]] virtual std::size_t bytes() const = 0;

  // Writes round 0.
  virtual void fill(MemoryPattern pattern) = 0;

  // For `count` rounds from `first` on: compares every word with that round's, and writes the next.
  virtual MemoryFaults sweep(MemoryPattern pattern, std::uint32_t first, std::uint32_t count) = 0;
};

}  // namespace lehmer
