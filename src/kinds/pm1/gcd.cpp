#include "kinds/pm1/gcd.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace lehmer {
namespace {

// gcd(a, 2^p - 1). With s a = g modulo 2^p - 1, every common divisor is shown to divide g.
mpz_class proved_gcd(const Residue& a) {
  const Exponent p = a.exponent();
  mpz_class g;
  mpz_class s;
  mpz_gcdext(g.get_mpz_t(), s.get_mpz_t(), nullptr, a.value().get_mpz_t(),
             modulus_of(p).get_mpz_t());
  const Residue rest(p, s * a.value() - g,
                     Fingerprint::of(s) * a.fingerprint() - Fingerprint::of(g));
  if (!rest.is_zero() || !rest.is_intact() || (g != 1 && !is_factor(g, p))) throw DamagedMemory();
  return g;
}

struct Find {
  mpz_class divisor = 1;
  mpz_class last_step = 1;  // the factor of the power that brought it out
};

// Repeats both stages modulo n from 3^start, until a divisor comes out. Stage 2 gives up after a
// minute or so.
Find first_find(const mpz_class& n, const mpz_class& start, Bounds bounds) {
  mpz_class x = 3;
  Find find;
  const auto raise = [&](const mpz_class& power) {
    mpz_powm(x.get_mpz_t(), x.get_mpz_t(), power.get_mpz_t(), n.get_mpz_t());
    find.divisor = gcd(x - 1, n);
    return find.divisor != 1;
  };
  if (raise(start)) return find;
  const auto b1 = static_cast<double>(std::max<Bound>(bounds.b1, 13));
  for (mpz_class prime = 2; prime <= b1; mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t())) {
    find.last_step = prime;
    for (mpz_class power = prime; power <= b1; power *= prime) {
      if (raise(prime)) return find;
    }
  }

  // The last point of stage 2 reaches past B2. A run is gone through again, with a GCD at each
  // step, if it has a divisor.
  constexpr unsigned long run = 1024;
  const auto last = static_cast<unsigned long>(std::min<Bound>(bounds.b2 + 5000, 400'000'000));
  const mpz_class stride = x * x % n;
  for (unsigned long k = 1; k <= last; k += 2 * run) {
    const mpz_class first = x;
    mpz_class product = 1;
    for (unsigned long i = 0; i < run; ++i, x = x * stride % n) product = product * (x - 1) % n;
    if (gcd(product, n) == 1) continue;
    for (x = first; gcd(x - 1, n) == 1; x = x * stride % n) k += 2;
    return {gcd(x - 1, n), k};
  }
  return {};
}

// Primes that come out at the same step are told apart by taking that step first.
mpz_class proper_divisor(const mpz_class& n, Exponent exponent, Bounds bounds) {
  if (mpz_probab_prime_p(n.get_mpz_t(), 25) != 0) return 1;
  for (mpz_class start = mpz_class(exponent) * 2;;) {
    const Find find = first_find(n, start, bounds);
    if (find.divisor != n) return find.divisor;
    if (find.last_step == 1) return 1;
    start *= find.last_step;
  }
}

}  // namespace

Factors factors_in(const Residue& x, const Residue& product, const Factors& known, Bounds bounds) {
  const Exponent p = x.exponent();
  mpz_class found = proved_gcd({p, (x.value() - 1) * product.value(),
                                (x.fingerprint() - Fingerprint(1)) * product.fingerprint()});
  found /= gcd(found, product_of(known));
  Factors factors;
  for (Factors left{found}; found != 1 && !left.empty();) {
    const mpz_class divisor = proper_divisor(left.back(), p, bounds);
    if (divisor == 1) {
      factors.push_back(left.back());
      left.pop_back();
    } else {
      left.back() /= divisor;
      left.push_back(divisor);
    }
  }
  if (product_of(factors) != found || !x.is_intact() || !product.is_intact()) throw DamagedMemory();
  std::erase(factors, modulus_of(p));  // for a tiny prime, all comes out
  std::sort(factors.begin(), factors.end());
  return factors;
}

}  // namespace lehmer
