// What can be worked out from the residues x_k = x_0^(2^k) modulo N = 2^p - 1.
#pragma once

#include <cstdint>

#include "compat/peer_formats.hpp"
#include "run/calculator.hpp"

namespace lehmer {

// Robert Gerbicz's check of every iteration up to `state`, in the registers a and b.
//
// Raising the product d = y_0 y_L ... y_(K-L) to the power 2^L moves each factor on by a block, so
// y_0 d^(2^L) = d y_K. A state within a block is first squared on to the block's end K. The check
// starts from the host's copy, so what passes is what gets saved.
bool passes_gerbicz(const TestState& state, Calculator& calculator, Reg a, Reg b);

// x_k from the product of x_0 = 3, x_L, ... x_(k-L), by the same law: 3 d^(2^L - 1).
Residue residue_from_product(const Residue& product, std::uint32_t block, Calculator& calculator);

// Throws DamagedCheckpoint unless the res64 agrees, which is a Gerbicz check of the save.
TestState restored(const PrpllPrpSave& save, const Workbench& bench);

}  // namespace lehmer
