// Times an engine on what a test gives it: shifted Lucas-Lehmer steps on a random residue, in
// batches, with the round-off checked.
#pragma once

#include "engine/engine.hpp"
#include "engine/engine_kind.hpp"

namespace lehmer {

// The defaults are enough to rank lengths.
struct TimingEffort {
  double seconds_per_pass = 0.02;
  int passes = 3;
  std::uint32_t gerbicz_block = 0;  // for PRP: plain squarings, and a product after so many
};

// What a length is timed with for a table. Narrow words cost more, and the widest may be rounded
// wrongly.
Exponent typical_exponent(EngineKind kind, std::uint32_t fft_length);

// The median pass, per iteration. Throws ArithmeticError on excess round-off.
double seconds_per_iteration(Engine& engine, Exponent exponent, TimingEffort effort);

// Compares three such steps with the CPU's, and returns the res64. Throws ArithmeticError if the
// residues differ.
std::uint64_t res64_checked_by_cpu(Engine& engine, Exponent exponent);

}  // namespace lehmer
