#include "kinds/prp/proof/pietrzak.hpp"

#include <bit>
#include <utility>
#include <vector>

#include "base/hashes.hpp"
#include "base/stopwatch.hpp"

namespace lehmer {
namespace {

// h_1 ... h_P. Each hashes all the residues before it, so none can be chosen to suit a forgery.
std::vector<mpz_class> challenges(const Proof& proof) {
  std::vector<mpz_class> powers;
  std::string digest = sha3_256(proof.last.to_bytes());
  for (const Residue& middle : proof.middles) {
    digest = sha3_256(digest.append(middle.to_bytes()));
    mpz_class& power = powers.emplace_back();
    mpz_import(power.get_mpz_t(), 8, -1, 1, 0, 0, digest.data());
    mpz_fdiv_r_2exp(power.get_mpz_t(), power.get_mpz_t(), proof.hash_bits);
  }
  return powers;
}

// x <- x^power y
void fold(Calculator& calculator, Reg x, const mpz_class& power, Reg y) {
  if (power == 0) return calculator.copy(x, y);
  calculator.raise(x, power);
  calculator.multiply(x, y);
}

// The claim A^(2^n) = B and its middle M become one claim of half the span:
// (A^h M)^(2^(n/2)) = M^h B. An odd n is first made even by squaring B.
std::pair<Residue, Residue> last_claim(const Proof& proof, Calculator& calculator) {
  const Reg a = calculator.new_reg();
  const Reg b = calculator.new_reg();
  const Reg middle = calculator.new_reg();
  calculator.load(a, {proof.exponent(), 3});
  calculator.load(b, proof.last);
  const auto powers = challenges(proof);
  for (ProofPower i = 0; i < proof.power(); ++i) {
    calculator.square(b, proof_span(proof.exponent(), i) % 2);
    calculator.load(middle, proof.middles[i]);
    fold(calculator, a, powers[i], middle);
    fold(calculator, middle, powers[i], b);
    calculator.copy(b, middle);
  }
  return {calculator.value(a), calculator.value(b)};
}

void square_on(Verification& state, std::uint32_t span, const VerificationHooks& hooks,
               Calculator& calculator) {
  constexpr double seconds_between_saves = 60;
  const Reg x = calculator.new_reg();
  calculator.load(x, state.value);
  Stopwatch since_save;
  for (std::uint32_t done = state.done; done < span;) {
    done += calculator.square_some(x, span - done);
    hooks.on_progress(1.0 * done / span);
    const bool pauses = calculator.stop_requested() || since_save.seconds() > seconds_between_saves;
    if (done < span && !pauses) continue;
    state = {calculator.value(x), done};
    if (done == span) return;
    hooks.save(state);
    since_save = {};
    calculator.stop_if_requested();
  }
}

}  // namespace

// The points are the leaves of a binary tree, whose nodes are left^h right, with h_1 at the root.
// A stack of registers holds the left branches that wait for their right ones.
Residue next_middle(const Proof& proof, const PointSource& point, const EngineSource& engines) {
  const auto powers = challenges(proof);
  const auto points = proof_points(proof.exponent(), proof.power() + 1);
  std::optional<Residue> middle;
  calculate(engines, [&](Calculator& calculator) {
    std::vector<Reg> stack(proof.power() + 1);
    for (Reg& reg : stack) reg = calculator.new_reg();
    std::size_t depth = 0;
    for (std::size_t leaf = 0; leaf < points.size(); ++leaf) {
      calculator.load(stack[depth++], point(points[leaf], leaf));
      for (int height = 0; height < std::countr_one(leaf); ++height, --depth) {
        fold(calculator, stack[depth - 2], powers.rbegin()[height], stack[depth - 1]);
      }
    }
    middle = calculator.value(stack.front());
  });
  return std::move(middle).value();
}

bool is_valid(const Proof& proof, const EngineSource& engines, VerificationHooks hooks) {
  const std::uint32_t span = proof_span(proof.exponent(), proof.power());
  std::optional<Verification>& state = hooks.saved;
  std::optional<Residue> expected;
  calculate(
      engines,
      [&](Calculator& calculator) {
        auto [a, b] = last_claim(proof, calculator);
        expected = std::move(b);
        if (!state) state = {std::move(a)};
        square_on(*state, span, hooks, calculator);
      },
      [&] { return state ? state->done : 0; });
  // Middles that are multiples of the cofactor would make both sides 0 where it matters.
  const Residue scaled(proof.exponent(), expected.value().value() * product_of(proof.factors));
  return state.value().value == expected && !scaled.is_zero();
}

}  // namespace lehmer
