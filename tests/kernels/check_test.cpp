// The arithmetic of the exact check, against plain integers.
#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "engine/check_weights.hpp"

namespace lehmer::kernels {
namespace {

constexpr std::int64_t q = CheckNumber::modulus;

CheckNumber modulo_q(const mpz_class& x) {
  return CheckNumber::of(static_cast<std::uint32_t>(mpz_fdiv_ui(x.get_mpz_t(), q)));
}

TEST(CheckNumber, HasAPrimeModulusInWhichTwoHasAPrimeOrder) {
  EXPECT_EQ(least_factor(q), q);
  EXPECT_EQ(least_factor(CheckNumber::order_of_two), CheckNumber::order_of_two);
  EXPECT_EQ(q % 8, 7) << "so 2 is a square";
}

TEST(CheckNumber, AgreesWithIntegers) {
  std::mt19937 random(1);
  std::vector<CheckNumber> numbers{{0}, {1}, {q - 1}, {q / 2}, {q / 2 + 1}};
  while (numbers.size() < 40) numbers.push_back(CheckNumber::of(random() % q));
  mpz_class over_radix = CheckNumber::radix;
  mpz_invert(over_radix.get_mpz_t(), over_radix.get_mpz_t(), mpz_class(q).get_mpz_t());
  for (const CheckNumber a : numbers) {
    const mpz_class x = a.form * over_radix;
    ASSERT_EQ(modulo_q(x), a);
    ASSERT_EQ(a.halved_if(true) + a.halved_if(true), a.halved_if(false));
    for (const CheckNumber b : numbers) {
      const mpz_class y = b.form * over_radix;
      ASSERT_EQ(a + b, modulo_q(x + y));
      ASSERT_EQ(a - b, modulo_q(x - y));
      ASSERT_EQ(a * b, modulo_q(x * y));
    }
  }
}

template <class Integer>
void expect_room_for(Integer value) {
  const auto step_of_1 = StepWeight<Integer>::of(CheckNumber::of(1));
  const auto half = static_cast<std::int32_t>(q / 2);
  for (const std::int32_t largest : {half, -half}) {
    WeightedSum<Integer> sum;
    for (int i = 1; i <= 30; ++i) {
      sum.add(value, {{0, largest}}, true);
      // A step is its weight times the step of 1.
      ASSERT_EQ(sum.total() * modulo_q(step_of_1.whole), modulo_q(mpz_class(value) * largest * i));
      if (i % sum.room == 0) sum.fold();
    }
  }
}

TEST(WeightedSum, HoldsTheLargestValuesAndWeights) {
  expect_room_for(std::numeric_limits<std::int32_t>::min());
  expect_room_for(std::numeric_limits<std::int32_t>::max());
  for (std::int64_t low = 0; low < 1L << 32; low += 123'456'789) {
    expect_room_for((1L << 61) - 1 - low);
    expect_room_for(low - (1L << 61));
  }
}

TEST(CheckWeights, ACarryGainsTheSameFactorAtEveryWord) {
  const WordLayout layout(9973, 480);
  const CheckWeights weights(9973, 480);
  const CheckNumber r = weights.constants().carry_gain + CheckNumber::of(1);
  EXPECT_EQ(r * weights.constants().over_r, CheckNumber::of(1));
  for (std::uint32_t j = 0; j < layout.length(); ++j) {
    const auto base = CheckNumber::of(1U << (layout.first_bit(j + 1) - layout.first_bit(j)));
    ASSERT_EQ(weights.of_word(j).weight * base, r * weights.of_word(j + 1).weight) << j;
  }
}

TEST(CheckWeights, SumWholeWordsAndTheirHalvesAlike) {
  for (const std::uint32_t length : {96U, 66'080U}) {
    const Exponent p = prime_at_most(length * 41);
    const WordLayout halves(p, 2 * length);
    const CheckWeights weights(p, length);
    const auto parts = halves.to_words(Residue::random(p, 1));
    CheckNumber expected{};
    for (std::uint32_t j = 0; j < length; ++j) {
      const auto low_width = halves.first_bit(2 * j + 1) - halves.first_bit(2 * j);
      const mpz_class word = (mpz_class(parts[2 * j + 1]) << low_width) + parts[2 * j];
      expected = expected + modulo_q(word) * weights.of_word(j).weight;
    }
    EXPECT_EQ(weights.sum(parts), expected);
  }
}

}  // namespace
}  // namespace lehmer::kernels
