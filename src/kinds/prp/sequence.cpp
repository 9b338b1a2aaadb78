#include "kinds/prp/sequence.hpp"

#include <algorithm>
#include <utility>

#include "kinds/prp/gerbicz.hpp"
#include "run/recovery.hpp"

namespace lehmer {

PrpSequence::PrpSequence(std::unique_ptr<Engine> engine, const TestState& start,
                         const TestSettings& /*settings*/)
    : engine_(std::move(engine)),
      exponent_(start.exponent()),
      block_(start.gerbicz.value().block),
      iteration_(start.iteration),
      shift_(start.shift) {
  engine_->load(x_, start.residue);
  engine_->load(product_, start.gerbicz->product);
}

float PrpSequence::advance(std::uint32_t count, float round_off_limit) {
  shift_ = shift_after(exponent_, shift_, count);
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

std::uint64_t PrpSequence::res64() {
  const std::uint64_t bits = engine_->res64(x_, shift_);
  return bits != 0 ? bits : point().res64();
}

TestState PrpSequence::point() {
  return {.residue = nonzero_value(x_), .shift = shift_, .iteration = iteration_};
}

TestState PrpSequence::state(const TestState& earlier) {
  const Gerbicz& gerbicz = earlier.gerbicz.value();
  TestState state = point();
  state.kind = earlier.kind;
  state.squarings = earlier.squarings;
  state.gerbicz = {gerbicz.start, nonzero_value(product_), block_, gerbicz.interval,
                   gerbicz.checked};
  return state;
}

std::optional<bool> PrpSequence::passes_check(const TestState& state,
                                              std::function<bool()> stop_requested) {
  stop_requested_ = std::move(stop_requested);
  try {
    return passes_gerbicz(state, calculator_, check_a_, check_b_);
  } catch (const Interrupted&) {
    return std::nullopt;
  }
}

Residue PrpSequence::nonzero_value(Reg x) {
  Residue value = calculator_.value(x);
  if (value.is_zero()) throw Fault(&ErrorCounts::zeroed, "a residue of 0");
  return value;
}

}  // namespace lehmer
