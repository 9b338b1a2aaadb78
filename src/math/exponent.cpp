#include "math/exponent.hpp"

#include <fmt/format.h>
#include <gmpxx.h>

#include <random>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"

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

}  // namespace

std::uint32_t least_factor(std::uint32_t n) {
  // A long work file cannot wait for trial division. GMP's test is exact below 2^64.
  static_assert(__GNU_MP_RELEASE >= 60200, "lehmer needs GMP 6.2 or later");
  if (mpz_probab_prime_p(mpz_class(n).get_mpz_t(), 1) != 0) return n;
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
  if (!is_digits(digits)) {
    throw UsageError(fmt::format("the exponent {} is not a whole number", in_quotes(text)));
  }
  const auto value = parse_number<Exponent>(digits);
  const auto shown = text.size() > 20 ? in_quotes(text) : std::string(text);
  if (negative || (value && *value < 2)) {
    throw UsageError(fmt::format("the exponent {} is too small: the least is 2", shown));
  }
  if (!value || *value > max_exponent) {
    throw UsageError(
        fmt::format("the exponent {} is too large: the limit is {}", shown, max_exponent));
  }
  if (const auto factor = least_factor(*value); factor != *value) {
    throw UsageError(fmt::format(
        "the exponent {0} is not prime ({1} divides it), so 2^{1} - 1 divides 2^{0} - 1 and no "
        "test is needed",
        *value, factor));
  }
  return *value;
}

// floor(p log10 2) + 1. A double would be wrong where that product is nearly whole.
std::uint32_t digit_count(Exponent exponent) {
  const mpz_class log10_of_2("301029995663981195213738894724");
  const mpz_class digits = exponent * log10_of_2 / mpz_class("1" + std::string(30, '0')) + 1;
  return static_cast<std::uint32_t>(digits.get_ui());
}

std::uint32_t random_shift(Exponent exponent) {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint32_t>(1, exponent - 1)(entropy);
}

std::uint32_t shift_after(Exponent exponent, std::uint32_t shift, std::uint32_t squarings) {
  return static_cast<std::uint32_t>(shift * power_mod(2, squarings, exponent) % exponent);
}

}  // namespace lehmer
