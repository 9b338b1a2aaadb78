// From what the stages leave to factors of 2^p - 1. All of it is for the CPU.
#pragma once

#include "kinds/pm1/request.hpp"
#include "math/residue.hpp"

namespace lehmer {

// The divisors of 2^p - 1 in (x - 1) product, less those that are known: each verified, in rising
// order, and prime unless it resists splitting. A fault that would hide one throws DamagedMemory.
Factors factors_in(const Residue& x, const Residue& product, const Factors& known, Bounds bounds);

}  // namespace lehmer
