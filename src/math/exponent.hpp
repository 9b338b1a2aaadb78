// The exponent p of a Mersenne number 2^p - 1.
#pragma once

#include <cstdint>
#include <string_view>

namespace lehmer {

using Exponent = std::uint32_t;

inline constexpr Exponent max_exponent = 1'200'000'000;

// The least prime factor of n >= 2.
std::uint32_t least_factor(std::uint32_t n);

// The largest prime that does not exceed n >= 2.
Exponent prime_at_most(std::uint32_t n);

// A prime from 2 to max_exponent. Anything else throws a UsageError that says what is wrong.
Exponent parse_exponent(std::string_view text);

// From 1 to p - 1: never 0, the shift that a first test is most likely to have had.
std::uint32_t random_shift(Exponent exponent);

// What `squarings` squarings make of a shift: (x 2^s)^2 = x^2 2^(2s), and 2^p = 1.
std::uint32_t shift_after(Exponent exponent, std::uint32_t shift, std::uint32_t squarings);

// Of 2^p - 1, in decimal.
std::uint32_t digit_count(Exponent exponent);

}  // namespace lehmer
