// The host's part of the exact check: damage to a number or a state stays visible.
#include "math/fingerprint.hpp"

#include "engine/gmp/gmp_engine.hpp"
#include "run/checkpoint_format.hpp"
#include "support/driver_fixture.hpp"

namespace lehmer::fingerprint_test {
namespace {

TEST(Fingerprints, FollowTheArithmeticOfTheirNumbers) {
  const mpz_class modulus = (mpz_class(1) << 61) - 1;
  std::vector<mpz_class> numbers{0, 1, -1, modulus - 1, modulus, modulus + 1, -modulus};
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    numbers.emplace_back(Residue::random(521, seed).value() * (seed % 2 == 0 ? 1 : -1));
  }
  for (const mpz_class& a : numbers) {
    for (const mpz_class& b : numbers) {
      EXPECT_EQ(Fingerprint::of(a) + Fingerprint::of(b), Fingerprint::of(a + b));
      EXPECT_EQ(Fingerprint::of(a) - Fingerprint::of(b), Fingerprint::of(a - b));
      EXPECT_EQ(Fingerprint::of(a) * Fingerprint::of(b), Fingerprint::of(a * b));
      EXPECT_EQ(Fingerprint::of(a) == Fingerprint::of(b), (a - b) % modulus == 0);
    }
  }
  for (const std::uint32_t power : {0, 1, 60, 61, 62, 1279}) {
    EXPECT_EQ(Fingerprint::power_of_two(power), Fingerprint::of(mpz_class(1) << power));
    EXPECT_EQ(Fingerprint::mersenne(power), Fingerprint::of((mpz_class(1) << power) - 1));
  }
}

// 2^61 - 1 is a modulus and a fingerprint's at once.
TEST(Fingerprints, AnyFlippedBitShowsThroughShiftsAndEngines) {
  for (const Exponent p : {61, 127, 521}) {
    const auto engine = make_gmp_engine(p);
    const Reg x = engine->new_reg();
    const Residue sound = Residue::random(p, 1);
    EXPECT_TRUE(sound.shifted(p - 1).is_intact());
    for (std::uint32_t bit = 0; bit < p; ++bit) {
      const Residue damaged = flipped(sound, bit);
      EXPECT_FALSE(damaged.is_intact());
      EXPECT_FALSE(damaged.shifted(bit + 1).is_intact());
      engine->load(x, damaged);
      engine->square(x, 3, Step::lucas_lehmer(5));
      EXPECT_EQ(engine->finish().damage, "a product") << p << " " << bit;
    }
  }
}

// Each way in which a sealed state can change in memory.
std::vector<TestState> damaged_copies(const TestState& state) {
  std::vector<TestState> copies(state.kind == &prp_kind ? 5 : 3, state);
  copies[0].residue = flipped(state.residue, 70);
  copies[1].iteration ^= 4;
  copies[2].shift ^= 1;
  if (state.kind == &prp_kind) {
    gerbicz_of(copies[3]).start = flipped(gerbicz_of(state).start, 70);
    gerbicz_of(copies[4]).product = flipped(gerbicz_of(state).product, 70);
  }
  return copies;
}

TEST(DamagedStates, GetNoCheckpoint) {
  for (const TestState& state : {true_state(523, 100).sealed(), prp_start(523, 7).sealed()}) {
    const TestState read = decode_checkpoint(encode_checkpoint(state), state.spec());
    EXPECT_TRUE(read.is_intact());
    for (const TestState& damaged : damaged_copies(read)) {
      EXPECT_FALSE(damaged.is_intact());
      EXPECT_THROW(encode_checkpoint(damaged), DamagedMemory);
    }
  }
}

TEST(DamagedStates, GetNoVerdict) {
  TestState finished = true_state(523, 521).sealed();
  EXPECT_FALSE(judge(finished).is_prime());
  finished.residue = flipped(finished.residue, 70);
  EXPECT_THROW(judge(finished), DamagedMemory);
}

}  // namespace
}  // namespace lehmer::fingerprint_test
