#include "kinds/prp/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/hashes.hpp"
#include "engine/gmp/gmp_engine.hpp"
#include "kinds/prp/kind.hpp"
#include "kinds/prp/proof/pietrzak.hpp"
#include "kinds/prp/proof/progress.hpp"

namespace lehmer {
namespace {

// Modulo N, by a power of 3: adding N a few times makes the division exact.
Residue divided(const Residue& residue, unsigned divisor) {
  const mpz_class modulus = modulus_of(residue.exponent());
  mpz_class value = residue.value();
  while (mpz_divisible_ui_p(value.get_mpz_t(), divisor) == 0) value += modulus;
  return {residue.exponent(), value / divisor};
}

// With F the product of the factors and Q = N / F: if 3^Q = 3 modulo Q, then x_p = 3^(N+1) =
// 3^(F+1) modulo Q, and multiplying by F lifts that to N. The Gerbicz check does not cover this
// power, so the CPU takes it.
bool is_cofactor_prime(const TestState& finished, const Factors& factors, const StopToken& stop) {
  const Exponent p = finished.exponent();
  const mpz_class known = product_of(factors);
  const auto engine = make_gmp_engine(p);
  Calculator calculator(*engine, stop);
  const Reg x = calculator.new_reg();
  calculator.load(x, {p, 3});
  calculator.raise(x, known + 1);
  const mpz_class difference = finished.unshifted().value() - calculator.value(x).value();
  return Residue(p, difference * known).is_zero();
}

}  // namespace

// x_p = 3^(N+1), which is 9 for a prime N.
bool shows_probable_prime(const TestState& state) {
  return state.kind == &prp_kind && state.finished() &&
         state.unshifted() == Residue(state.exponent(), 9);
}

void describe_prp(const TestState& finished, Result& result) {
  result.status = shows_probable_prime(finished) ? "P" : "C";
  set_residue(result, ResidueType::fermat, finished.unshifted());
  result.appendix["errors"] = {{"gerbicz", finished.errors.gerbicz}};
}

void describe_cert(const TestState& finished, Result& result) {
  result.findings = {{"sha3-hash", hex_digits(sha3_256(finished.unshifted().to_bytes()))},
                     {"squarings", finished.squarings}};
}

std::string prp_verdict_text(const Result& result) {
  return fmt::format("M{}{} is {}, PRP res64 {:016x}", result.spec.exponent,
                     factors_suffix(result.factors),
                     result.is_prime() ? "a probable prime" : "composite", result.res64);
}

std::string cert_verdict_text(const Result& result) {
  return fmt::format("M{}: {} squarings certified, hash {}", result.spec.exponent,
                     result.spec.squarings, result.mark());
}

Result judge_prp(const TestState& finished, const Factors& factors, const StopToken& stop) {
  Result result = judge(finished, factors);
  if (factors.empty()) return result;
  result.status = is_cofactor_prime(finished, factors, stop) ? "P" : "C";
  if (!finished.is_intact()) throw DamagedMemory();
  return result;
}

// x_p = 3^(N+1), and x_(p-1) = 3^((N+1)/2).
void set_residue(Result& result, ResidueType type, const Residue& power) {
  constexpr std::array<unsigned, 4> divisors{9, 3, 1, 1};
  const Residue residue = divided(power, divisors.at(static_cast<std::size_t>(type) - 1));
  auto bytes = residue.to_bytes();
  bytes.resize(2048 / 8);
  result.res64 = residue.res64();
  result.findings = {{"res64", fmt::format("{:016X}", result.res64)},
                     {"residue-type", result.factors.empty() ? static_cast<int>(type) : 5},
                     {"res2048", hex_digits(bytes)}};
}

Residue last_but_one(const TestState& finished, std::vector<TestState> stored,
                     const EngineSource& engines) {
  stored.push_back(finished.restarted());
  std::ranges::sort(stored, std::greater{}, &TestState::iteration);
  for (const TestState& state : stored) {
    if (state.iteration >= finished.iteration) continue;
    Residue x = squared(state.unshifted(), finished.iteration - 1 - state.iteration, engines);
    if (Residue(x.exponent(), x.value() * x.value()) == finished.unshifted()) return x;
  }
  throw ArithmeticError("the last squarings of the test give another residue the second time");
}

Result proven_result(const Proof& proof, const EngineSource& engines, EventSink& events) {
  const Exponent exponent = proof.exponent();
  ProofProgress progress(events, exponent, "verifying");
  if (!is_valid(proof, engines, {.on_progress = [&](double done) { progress.advanced(done); }})) {
    throw InvalidProof(
        "its residues do not lead from 3 to its last one, so it has been altered, "
        "or its test went wrong");
  }
  const auto result_for = [&](const Residue& last) {
    return judge_prp({.residue = last, .iteration = exponent, .kind = &prp_kind}, proof.factors,
                     engines.stop);
  };
  Result result = result_for(proof.last);
  // p is odd, so the verifier's first step squares the last residue, and its sign is lost.
  if (!result.is_prime() && result_for({exponent, -proof.last.value()}).is_prime()) {
    throw InvalidProof("its last residue is that of a probable prime with the sign changed");
  }
  return result;
}

}  // namespace lehmer
