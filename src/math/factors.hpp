// Known factors of 2^p - 1, for a test of the cofactor that they leave.
#pragma once

#include <gmpxx.h>

#include <string>
#include <string_view>
#include <vector>

#include "math/exponent.hpp"

namespace lehmer {

using Factors = std::vector<mpz_class>;

// Whether it is above 1 and divides 2^p - 1.
bool is_factor(const mpz_class& number, Exponent exponent);

// Decimal numbers with `separator` between them. Throws a UsageError that says what is wrong,
// unless their product divides 2^p - 1 and leaves a cofactor.
Factors parse_factors(std::string_view text, Exponent exponent, char separator = ',');

mpz_class product_of(const Factors& factors);

// "/f1/f2", as it follows a Mersenne number's name.
std::string factors_suffix(const Factors& factors);

// "f1,f2"
std::string factor_list(const Factors& factors);

}  // namespace lehmer
