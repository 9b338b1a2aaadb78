// Times an engine on what a test gives it: shifted Lucas-Lehmer steps on a random residue, in
// batches, with the round-off checked.
#pragma once

#include "engine/engine.hpp"

namespace lehmer {

struct TimingEffort {
  double seconds_per_pass;
  int passes;
};

// The median pass, per iteration. Throws ArithmeticError on excess round-off.
double seconds_per_iteration(Engine& engine, Exponent exponent, TimingEffort effort);

}  // namespace lehmer
