// The Lucas-Lehmer sequence on one engine, from a given state on, with every check that needs no
// waiting. A check that fails throws a Fault or DamagedMemory, after which the object is of no
// further use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "run/host.hpp"

namespace lehmer {

class LlSequence {
 public:
  // With `paranoid` it computes everything again with another shift, and compares.
  LlSequence(std::unique_ptr<Engine> engine, const TestState& start, const TestSettings& settings);

  [[nodiscard]] const Engine& engine() const { return *engine_; }
  [[nodiscard]] std::uint32_t iteration() const { return iteration_; }
  [[nodiscard]] std::uint32_t shift() const { return copies_.front().shift; }

  // Returns the round-off.
  float advance(std::uint32_t count, float round_off_limit);

  std::uint64_t res64();

  // With the residue, the shift and the iteration alone.
  TestState state();

 private:
  struct Copy {
    Reg x;
    std::uint32_t shift;
  };

  void require_sealed_place() const;

  std::unique_ptr<Engine> engine_;
  Exponent exponent_;
  std::uint32_t iteration_;
  Seal seal_;
  std::vector<Copy> copies_;
};

}  // namespace lehmer
