// Rounded roots of unity are not quite of size 1. Those that recur, above all sqrt(1/2) (1 + i),
// make a whole transform too large by a few parts in 2^53. Left alone, that is an error in
// proportion to the coefficient, and up to a quarter of the largest round-off.
#pragma once

#include "engine/fused/plan.hpp"

namespace lehmer {

// A product by this plan is too large by a factor of 1 plus this, on average over its frequencies.
long double product_gain(const FusedPlan& plan);

}  // namespace lehmer
