#include "drivers/prp_checks.hpp"

#include <bit>

#include "engine/gmp/gmp_engine.hpp"

namespace lehmer {

bool passes_gerbicz(const TestState& state, Calculator& calculator, Reg a, Reg b) {
  const Gerbicz& gerbicz = state.gerbicz.value();
  calculator.load(a, state.residue);
  calculator.square(a, (gerbicz.block - state.iteration % gerbicz.block) % gerbicz.block);
  calculator.load(b, gerbicz.product);
  calculator.multiply(a, b);
  const Residue longer_product = calculator.value(a);

  calculator.square(b, gerbicz.block);
  calculator.load(a, gerbicz.start.shifted(state.first_shift()));
  calculator.multiply(b, a);
  return !longer_product.is_zero() && calculator.value(b) == longer_product;
}

// With d_n = d^(2^n - 1): d_2n = d_n^(2^n) d_n and d_(n+1) = d_n^2 d.
Residue residue_from_product(const Residue& product, std::uint32_t block, Calculator& calculator) {
  const Reg x = calculator.new_reg();
  const Reg factor = calculator.new_reg();
  const auto square_and_multiply = [&](std::uint32_t squarings, const Residue& by) {
    calculator.load(factor, by);
    calculator.square(x, squarings);
    calculator.multiply(x, factor);
  };
  calculator.load(x, product);
  for (auto bit = std::bit_width(block) - 1; bit-- > 0;) {
    square_and_multiply(block >> (bit + 1), calculator.value(x));
    if ((block >> bit & 1) != 0) square_and_multiply(1, product);
  }
  return {product.exponent(), 3 * calculator.value(x).value()};
}

// With F the product of the factors and Q = N / F: if 3^Q = 3 modulo Q, then x_p = 3^(N+1) =
// 3^(F+1) modulo Q, and multiplying by F lifts that to N. No check covers this power, so the CPU
// takes it.
Result judge(const TestState& finished, const Factors& factors,
             const std::function<bool()>& stop_requested) {
  Result result = Result::of(finished, factors);
  if (factors.empty()) return result;
  const Exponent p = finished.exponent();
  const mpz_class known = product_of(factors);
  const auto engine = make_gmp_engine(p);
  Calculator calculator(*engine, stop_requested);
  const Reg x = calculator.new_reg();
  calculator.load(x, {p, 3});
  calculator.raise(x, known + 1);
  const mpz_class difference = finished.unshifted().value() - calculator.value(x).value();
  result.is_prime = Residue(p, difference * known).is_zero();
  return result;
}

}  // namespace lehmer
