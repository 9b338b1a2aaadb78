#include "kinds/ll/checks.hpp"

namespace lehmer {
namespace {

// Whether s_k = sign 2^power, where the res64 rules that out cheaply nearly every time.
bool is_power_of_two(const TestState& state, int sign, std::uint32_t power) {
  const Exponent p = state.exponent();
  const std::uint32_t bit = (state.shift + power) % p;
  if (p > 64 && state.residue.res64(bit) != (sign > 0 ? 1 : ~1ULL)) return false;
  return state.residue == Residue(p, sign).shifted(bit);
}

}  // namespace

bool is_degenerate(const TestState& state) {
  if (state.residue.is_zero()) return !state.finished();
  return is_power_of_two(state, 1, 1) || is_power_of_two(state, -1, 1) ||
         is_power_of_two(state, -1, 0);
}

bool may_be_degenerate(std::uint64_t res64) {
  return res64 == 0 || res64 == 2 || res64 == ~1ULL || res64 == ~2ULL;
}

bool leads_to_zero(const TestState& state) {
  const std::uint32_t half = (state.exponent() + 1) / 2;
  return state.iteration + 1 == state.last_iteration() &&
         (is_power_of_two(state, 1, half) || is_power_of_two(state, -1, half));
}

bool passes_jacobi(const TestState& state) {
  const Exponent p = state.exponent();
  const mpz_class one = 1;
  const mpz_class modulus = (one << p) - 1;
  // The shift may stay in, since (2 | N) = 1.
  const mpz_class& s = state.residue.value();
  const Residue next_less_two(p, s * s - (one << (2 * state.shift + 2) % p));
  // A factor of N may divide some s_j, as 1310719 does s_16 for p = 218453. Then the symbol is 0.
  return mpz_jacobi(next_less_two.value().get_mpz_t(), modulus.get_mpz_t()) != 1;
}

}  // namespace lehmer
