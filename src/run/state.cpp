#include "run/state.hpp"

#include <utility>

namespace lehmer {
namespace {

// A block costs a multiplication, and a check a block, so about the square root is cheapest. The
// round numbers divide the usual report and checkpoint intervals.
std::uint32_t block_for(std::uint32_t iterations) {
  for (const std::uint32_t block : {Gerbicz::max_block, 1000U, 500U, 200U, 100U, 50U, 20U, 10U}) {
    if (block * block <= iterations) return block;
  }
  return 5;
}

TestState squaring_start(const TestSpec& spec, Residue start, std::uint32_t shift) {
  TestState state{.residue = start.shifted(shift),
                  .shift = shift,
                  .kind = spec.kind,
                  .squarings = spec.squarings};
  Gerbicz& gerbicz = state.gerbicz.emplace(
      Gerbicz{std::move(start), Residue(spec.exponent, 1), block_for(spec.last_iteration()), 0});
  gerbicz.interval = gerbicz.longest_interval();
  return state;
}

}  // namespace

// The factors are odd, so a change of any one number changes the digest.
Seal::Seal(Exponent exponent, std::uint32_t iteration, std::uint32_t shift)
    : digest_(exponent * 0x9E37'79B9'7F4A'7C15 + iteration * 0xBF58'476D'1CE4'E5B9 +
              shift * 0x94D0'49BB'1331'11EB) {}

TestState TestState::ll_start(Exponent exponent, std::uint32_t shift) {
  return {.residue = Residue(exponent, 4, Fingerprint(4)).shifted(shift), .shift = shift};
}

TestState TestState::prp_start(Exponent exponent, std::uint32_t shift) {
  return squaring_start({exponent, TestKind::prp}, Residue(exponent, 3, Fingerprint(3)), shift);
}

TestState TestState::cert_start(Residue start, std::uint32_t squarings, std::uint32_t shift) {
  const TestSpec spec{start.exponent(), TestKind::cert, squarings};
  return squaring_start(spec, std::move(start), shift);
}

// 2^(p-1) = 1 modulo p, so the rest of p - 1 doublings lead back to it.
std::uint32_t TestState::first_shift() const {
  const Exponent p = exponent();
  return shift_after(p, shift, p - 1 - iteration % (p - 1));
}

TestState TestState::restarted() const {
  if (!gerbicz) return ll_start(exponent(), first_shift());
  return squaring_start(spec(), gerbicz->start, first_shift());
}

TestState TestState::sealed() && {
  if (seal.is_empty()) seal = {exponent(), iteration, shift};
  return std::move(*this);
}

bool TestState::is_intact() const {
  return !seal.contradicts({exponent(), iteration, shift}) && residue.is_intact() &&
         (!gerbicz || (gerbicz->start.is_intact() && gerbicz->product.is_intact()));
}

bool TestState::proves_prime() const {
  if (!finished() || kind == TestKind::cert) return false;
  // x_p = 3^(N+1), which is 9 for a prime N.
  if (kind == TestKind::prp) return unshifted() == Residue(exponent(), 9);
  // Lehmer's theorem is about odd p; 2^2 - 1 = 3 is prime.
  return residue.is_zero() || exponent() == 2;
}

}  // namespace lehmer
