// Repeated squaring on one engine, from a given state on, with the Gerbicz product beside it. A
// check of the engine's that fails throws a Fault, after which the object is of no further use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "kinds/prp/gerbicz.hpp"
#include "run/calculator.hpp"
#include "run/host.hpp"
#include "run/recovery.hpp"

namespace lehmer {

class PrpSequence {
 public:
  PrpSequence(std::unique_ptr<Engine> engine, const TestState& start,
              const TestSettings& /*settings*/)
      : engine_(std::move(engine)),
        spec_(start.spec()),
        block_(gerbicz_of(start).block),
        iteration_(start.iteration),
        shift_(start.shift) {
    engine_->load(x_, start.residue);
    engine_->load(product_, gerbicz_of(start).product);
  }

  [[nodiscard]] const Engine& engine() const { return *engine_; }
  [[nodiscard]] std::uint32_t iteration() const { return iteration_; }
  [[nodiscard]] std::uint32_t shift() const { return shift_; }

  // Returns the round-off.
  float advance(std::uint32_t count, float round_off_limit) {
    shift_ = shift_after(spec_.exponent, shift_, count);
    for (const std::uint32_t end = iteration_ + count; iteration_ != end;) {
      const std::uint32_t into_block = iteration_ % block_;
      if (into_block == 0) calculator_.multiply(product_, x_);
      const std::uint32_t squarings = std::min(end - iteration_, block_ - into_block);
      iteration_ += squarings;
      engine_->square(x_, squarings, Step::plain());
    }
    const Health health = engine_->finish();
    require_sound(health, round_off_limit);
    return health.round_off;
  }

  std::uint64_t res64() {
    const std::uint64_t bits = engine_->res64(x_, shift_);
    return bits != 0 ? bits : point().res64();
  }

  // Without the Gerbicz product or a history.
  TestState point() {
    return {.residue = nonzero_value(x_),
            .shift = shift_,
            .iteration = iteration_,
            .kind = spec_.kind,
            .squarings = spec_.squarings};
  }

  // `earlier`, a state of the same test, brought up to this iteration. It has no history.
  TestState state(const TestState& earlier) {
    const Gerbicz& gerbicz = gerbicz_of(earlier);
    TestState state = point();
    state.part.emplace(
        Gerbicz{gerbicz.start, nonzero_value(product_), block_, gerbicz.interval, gerbicz.checked});
    return state;
  }

  // The Gerbicz check of any state of this test. Nothing if a request to stop cut it short.
  std::optional<bool> passes_check(const TestState& state, StopToken stop) {
    stop_ = std::move(stop);
    try {
      return passes_gerbicz(state, calculator_, check_a_, check_b_);
    } catch (const Interrupted&) {
      return std::nullopt;
    }
  }

 private:
  Residue nonzero_value(Reg x) {
    Residue value = calculator_.value(x);
    if (value.is_zero()) throw Fault(&ErrorCounts::zeroed, "a residue of 0");
    return value;
  }

  std::unique_ptr<Engine> engine_;
  TestSpec spec_;
  std::uint32_t block_;
  std::uint32_t iteration_;
  std::uint32_t shift_;
  StopToken stop_;
  Calculator calculator_{*engine_, [this] { return stop_(); }};
  Reg x_ = engine_->new_reg();
  Reg product_ = engine_->new_reg();
  Reg check_a_ = engine_->new_reg();
  Reg check_b_ = engine_->new_reg();
};

}  // namespace lehmer
