// How likely P-1 is to find a factor.
#pragma once

#include "kinds/pm1/request.hpp"

namespace lehmer {

// Dickman's function: the share of the numbers near x that have no prime factor above x^(1 / u).
double dickman_rho(double u);

// If 2^p - 1 has no factor below 2^factored_bits. For 0 bits, GIMPS's usual level is assumed.
double chance_of_factor(Exponent exponent, double factored_bits, Bounds bounds);

}  // namespace lehmer
