// The fused kernels' tables.
#pragma once

#include "engine/check_weights.hpp"
#include "engine/fused/plan.hpp"
#include "engine/tables.hpp"
#include "fused/arguments.hpp"

namespace lehmer {

// For the pass of shape `shape`, where `other` is that of the other pass.
kernels::fused::TwiddleTables make_twiddles(ConstantTables& tables,
                                            const kernels::fused::Shape& shape,
                                            const kernels::fused::Shape& other);

kernels::fused::WeightTables make_weights(ConstantTables& tables, const WordLayout& layout,
                                          const CheckWeights& check, const FusedPlan& plan);

}  // namespace lehmer
