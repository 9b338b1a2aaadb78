#include "kinds/pm1/chance.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lehmer {
namespace {

constexpr std::size_t steps_per_unit = 256;
constexpr std::size_t most_u = 12;  // where rho is 10^-14

// u rho(u) is the integral of rho from u - 1 to u. Unlike the differential equation, that keeps the
// relative error small as rho falls.
std::vector<double> rho_table() {
  std::vector<double> rho(steps_per_unit + 1, 1.0);
  for (std::size_t i = rho.size(); i <= most_u * steps_per_unit; ++i) {
    double sum = rho[i - steps_per_unit] / 2;
    for (std::size_t j = i - steps_per_unit + 1; j < i; ++j) sum += rho[j];
    rho.push_back(sum / (static_cast<double>(i) - 0.5));
  }
  return rho;
}

// By Simpson's rule.
template <class Function>
double integral(double from, double to, int pairs, const Function& f) {
  const double step = (to - from) / (2 * pairs);
  double sum = f(from) + f(to);
  for (int i = 1; i < 2 * pairs; ++i) sum += (i % 2 == 1 ? 4 : 2) * f(from + i * step);
  return sum * step / 3;
}

}  // namespace

double dickman_rho(double u) {
  static const std::vector<double> table = rho_table();
  if (u <= 1) return 1;
  if (u >= most_u) return 0;
  const double place = u * steps_per_unit;
  const auto i = static_cast<std::size_t>(place);
  return std::lerp(table[i], table[i + 1], place - static_cast<double>(i));
}

// There are on average db / b factors from 2^b to 2^(b + db). The k of one is B1^alpha in size, and
// is found if it is smooth, or is a prime B1^t times a smooth number.
double chance_of_factor(Exponent exponent, double factored_bits, Bounds bounds) {
  const double p = exponent;
  const double least_bits = std::log2(2 * p);
  if (factored_bits == 0) factored_bits = 77 + 3 * std::log2(p / 148e6);
  const double b1_bits = std::log2(std::max(static_cast<double>(bounds.b1), 2.0));
  const double beta = std::log2(static_cast<double>(bounds.b2)) / b1_bits;
  const auto density = [&](double bits) {
    const double alpha = (bits - least_bits) / b1_bits;
    const auto with_prime = [&](double t) { return dickman_rho(alpha - t) / t; };
    const double last = std::min(alpha, beta);
    return (dickman_rho(alpha) + (last > 1 ? integral(1, last, 4, with_prime) : 0)) / bits;
  };
  const double from = std::max(factored_bits, least_bits);
  const double to = std::min(from + (beta + 5) * b1_bits, p / 2);
  return from >= to ? 0 : 1 - std::exp(-integral(from, to, 30, density));
}

}  // namespace lehmer
