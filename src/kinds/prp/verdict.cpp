#include "kinds/prp/verdict.hpp"

#include "engine/gmp/gmp_engine.hpp"
#include "run/calculator.hpp"

namespace lehmer {

namespace {

// With F the product of the factors and Q = N / F: if 3^Q = 3 modulo Q, then x_p = 3^(N+1) =
// 3^(F+1) modulo Q, and multiplying by F lifts that to N. The Gerbicz check does not cover this
// power, so the CPU takes it.
bool is_cofactor_prime(const TestState& finished, const Factors& factors,
                       const std::function<bool()>& stop_requested) {
  const Exponent p = finished.exponent();
  const mpz_class known = product_of(factors);
  const auto engine = make_gmp_engine(p);
  Calculator calculator(*engine, stop_requested);
  const Reg x = calculator.new_reg();
  calculator.load(x, {p, 3});
  calculator.raise(x, known + 1);
  const mpz_class difference = finished.unshifted().value() - calculator.value(x).value();
  return Residue(p, difference * known).is_zero();
}

}  // namespace

// The last link of the chain: two readings of a state that is still intact afterwards must agree.
Result judge(const TestState& finished, const Factors& factors,
             const std::function<bool()>& stop_requested) {
  Result result = Result::of(finished, factors);
  const Result again = Result::of(finished, factors);
  if (again.is_prime != result.is_prime || again.mark() != result.mark()) throw DamagedMemory();
  if (!factors.empty()) result.is_prime = is_cofactor_prime(finished, factors, stop_requested);
  if (!finished.is_intact()) throw DamagedMemory();
  return result;
}

}  // namespace lehmer
