// Pietrzak's proof that x_p = 3^(2^p), in the form that GIMPS uses. docs/prp.md has the maths.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "kinds/prp/proof/format.hpp"
#include "run/calculator.hpp"

namespace lehmer {

// Gives x_k. `index` counts the points of one level.
using PointSource = std::function<Residue(std::uint32_t k, std::size_t index)>;

// The middle that follows those of `proof`.
Residue next_middle(const Proof& proof, const PointSource& point, const EngineSource& engines);

// The part of a verification that takes the time: `value` is A^(2^done), of n_P squarings in all.
struct Verification {
  Residue value;
  std::uint32_t done = 0;
};

struct VerificationHooks {
  std::function<void(double fraction)> on_progress = [](double) {};

  // Gets the state every minute or so, and at a request to stop.
  std::function<void(const Verification&)> save = [](const Verification&) {};
  std::optional<Verification> saved{};
};

// Throws Interrupted, and what `calculate` does.
bool is_valid(const Proof& proof, const EngineSource& engines, VerificationHooks hooks = {});

}  // namespace lehmer
