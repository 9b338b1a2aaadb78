// The integer engine's roots of unity, weights and phases.
#pragma once

#include "engine/check_weights.hpp"
#include "engine/tables.hpp"
#include "ntt/arguments.hpp"

namespace lehmer {

// The kernels' arguments, as far as they are constants and tables.
kernels::ntt::Arguments make_ntt_tables(ConstantTables& tables, const kernels::ntt::Shape& shape,
                                        const CheckWeights& check, kernels::IterationState state);

// To base 2, of a word's weight modulo 2^bits - 1.
std::uint32_t weight_log(std::uint32_t bits, const kernels::WordGrid& grid, std::uint64_t word);

}  // namespace lehmer
