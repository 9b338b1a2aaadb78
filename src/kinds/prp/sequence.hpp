// Repeated squaring on one engine, from a given state on, with the Gerbicz product beside it. A
// check of the engine's that fails throws a Fault, after which the object is of no further use.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "run/calculator.hpp"
#include "run/host.hpp"

namespace lehmer {

class PrpSequence {
 public:
  PrpSequence(std::unique_ptr<Engine> engine, const TestState& start, const TestSettings& settings);

  [[nodiscard]] const Engine& engine() const { return *engine_; }
  [[nodiscard]] std::uint32_t iteration() const { return iteration_; }
  [[nodiscard]] std::uint32_t shift() const { return shift_; }

  // Returns the round-off.
  float advance(std::uint32_t count, float round_off_limit);

  std::uint64_t res64();

  // With the residue, the shift and the iteration alone.
  TestState point();

  // `earlier`, a state of the same test, brought up to this iteration. It has no history.
  TestState state(const TestState& earlier);

  // The Gerbicz check of any state of this test. Nothing if a request to stop cut it short.
  std::optional<bool> passes_check(const TestState& state, std::function<bool()> stop_requested);

 private:
  Residue nonzero_value(Reg x);

  std::unique_ptr<Engine> engine_;
  Exponent exponent_;
  std::uint32_t block_;
  std::uint32_t iteration_;
  std::uint32_t shift_;
  std::function<bool()> stop_requested_;
  Calculator calculator_{*engine_, [this] { return stop_requested_(); }};
  Reg x_ = engine_->new_reg();
  Reg product_ = engine_->new_reg();
  Reg check_a_ = engine_->new_reg();
  Reg check_b_ = engine_->new_reg();
};

}  // namespace lehmer
