#include "math/factors.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"

namespace lehmer {
namespace {

constexpr std::size_t max_factor_text = 4096;

}  // namespace

bool is_factor(const mpz_class& number, Exponent exponent) {
  if (number < 2) return false;
  mpz_class power = 2;
  mpz_powm_ui(power.get_mpz_t(), power.get_mpz_t(), exponent, number.get_mpz_t());
  return power == 1;
}

Factors parse_factors(std::string_view text, Exponent exponent, char separator) {
  if (text.size() > max_factor_text) {
    throw UsageError(fmt::format("the factors take more than {} characters", max_factor_text));
  }
  Factors factors;
  for (std::size_t start = 0; start <= text.size();) {
    const auto item = text.substr(start, text.find(separator, start) - start);
    start += item.size() + 1;
    const auto digits = trimmed(item);
    if (!is_digits(digits)) {
      throw UsageError(fmt::format("the factor {} is not a whole number", in_quotes(digits)));
    }
    const mpz_class& factor = factors.emplace_back(std::string(digits), 10);
    if (!is_factor(factor, exponent)) {
      throw UsageError(fmt::format("{} is not a factor of M{}", in_quotes(digits), exponent));
    }
  }
  const mpz_class product = product_of(factors);
  if (!is_factor(product, exponent)) {
    throw UsageError(fmt::format(
        "the product of the factors does not divide M{}; is one of them given twice?", exponent));
  }
  if (mpz_sizeinbase(product.get_mpz_t(), 2) == exponent) {
    throw UsageError(fmt::format("the factors leave no cofactor of M{} to test", exponent));
  }
  return factors;
}

mpz_class product_of(const Factors& factors) {
  mpz_class product = 1;
  for (const mpz_class& factor : factors) product *= factor;
  return product;
}

std::string factors_suffix(const Factors& factors) {
  std::string text;
  for (const mpz_class& factor : factors) text += "/" + factor.get_str();
  return text;
}

std::string factor_list(const Factors& factors) {
  std::string text;
  for (const mpz_class& factor : factors) text += (text.empty() ? "" : ",") + factor.get_str();
  return text;
}

}  // namespace lehmer
