#include "math/exponent.hpp"

#include <fmt/core.h>

#include <bit>
#include <random>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

std::uint64_t power_mod(std::uint64_t base, std::uint32_t power, std::uint32_t modulus) {
  std::uint64_t result = 1;
  for (; power != 0; power /= 2) {
    if (power % 2 != 0) result = result * base % modulus;
    base = base * base % modulus;
  }
  return result;
}

// The strong test, for an odd n > base: with n - 1 = d 2^s, base^d = 1 or base^(d 2^r) = -1.
bool is_strong_probable_prime(std::uint32_t n, std::uint32_t base) {
  const int twos = std::countr_zero(n - 1);
  std::uint64_t x = power_mod(base, (n - 1) >> twos, n);
  if (x == 1) return true;
  for (int r = 0; r < twos; ++r, x = x * x % n) {
    if (x == n - 1) return true;
  }
  return false;
}

}  // namespace

std::uint32_t least_factor(std::uint32_t n) {
  // A long work file cannot wait for trial division. No composite below 4,759,123,141 passes to all
  // three of these bases (Jaeschke).
  if (n > 61 && n % 2 != 0 && is_strong_probable_prime(n, 2) && is_strong_probable_prime(n, 7) &&
      is_strong_probable_prime(n, 61)) {
    return n;
  }
  for (std::uint32_t factor = 2; factor <= n / factor; ++factor) {
    if (n % factor == 0) return factor;
  }
  return n;
}

Exponent prime_at_most(std::uint32_t n) {
  while (least_factor(n) != n) --n;
  return n;
}

Exponent parse_exponent(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
    throw UsageError(fmt::format("the exponent '{}' is not a whole number", text));
  }
  const auto value = parse_number<Exponent>(digits);
  if (negative || (value && *value < 2)) {
    throw UsageError(fmt::format("the exponent {} is too small: the least is 2", text));
  }
  if (!value || *value > max_exponent) {
    throw UsageError(
        fmt::format("the exponent {} is too large: the limit is {}", text, max_exponent));
  }
  if (const auto factor = least_factor(*value); factor != *value) {
    throw UsageError(fmt::format(
        "the exponent {0} is not prime ({1} divides it), so 2^{1} - 1 divides 2^{0} - 1 and no "
        "test is needed",
        *value, factor));
  }
  return *value;
}

std::uint32_t random_shift(Exponent exponent) {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint32_t>(1, exponent - 1)(entropy);
}

std::uint32_t shift_after(Exponent exponent, std::uint32_t shift, std::uint32_t squarings) {
  return static_cast<std::uint32_t>(shift * power_mod(2, squarings, exponent) % exponent);
}

}  // namespace lehmer
