// Residues of a PRP test that were not kept, and are computed again from earlier ones.
#pragma once

#include <cstdint>
#include <vector>

#include "run/calculator.hpp"
#include "run/state.hpp"

namespace lehmer {

// x^(2^count). Both throw what `calculate` does.
Residue squared(Residue x, std::uint32_t count, const Workbench& bench);

// x_(p-1), from the latest of the `stored` states that leads to `finished`, or from the start.
Residue last_but_one(const TestState& finished, std::vector<TestState> stored,
                     const Workbench& bench);

}  // namespace lehmer
