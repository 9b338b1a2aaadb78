// The integer engine's roots of unity, weights and phases.
#pragma once

#include "engine/check_weights.hpp"
#include "engine/tables.hpp"
#include "ntt/arguments.hpp"

namespace lehmer {

// The kernels' arguments, as far as they are constants and tables.
kernels::ntt::Arguments make_ntt_tables(ConstantTables& tables, const kernels::ntt::Shape& shape,
                                        const CheckWeights& check, kernels::IterationState state);

// To base 2, of the weight of a word with this phase, modulo 2^bits - 1.
std::uint32_t weight_log(std::uint32_t bits, std::uint32_t fft_length, std::uint32_t phase);

}  // namespace lehmer
