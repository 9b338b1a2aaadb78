#include "drivers/verdict.hpp"

#include "drivers/calculator.hpp"
#include "engine/gmp/gmp_engine.hpp"

namespace lehmer {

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
