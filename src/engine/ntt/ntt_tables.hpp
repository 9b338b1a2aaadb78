// The integer engine's roots of unity, weights and phases.
#pragma once

#include "engine/check_weights.hpp"
#include "engine/tables.hpp"
#include "ntt/arguments.hpp"

namespace lehmer {

// The kernels' arguments, as far as they are constants and tables.
kernels::ntt::Arguments make_ntt_tables(ConstantTables& tables, const kernels::ntt::Shape& shape,
                                        const CheckWeights& check, kernels::IterationState state);

}  // namespace lehmer
