// The integer engine's arithmetic: exact at the ends of its ranges, and never outside them.
#include <gmpxx.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "ntt/chain_sum.cuh"
#include "ntt/coefficient.cuh"
#include "ntt/odd_dft.cuh"
#include "ntt/pointwise.cuh"

namespace lehmer::kernels::ntt {
namespace {

mpz_class integer(M31 x) {
  EXPECT_EQ(x.twice % 2, 0U);
  return x.twice / 2;
}
mpz_class integer(M61 x) { return mpz_class(std::to_string(static_cast<std::int64_t>(x.value))); }

// Zero in each of its forms, values whose limbs are at their ends, and some at random.
template <class F>
std::vector<F> hard_values() {
  constexpr auto modulus = static_cast<std::int64_t>(F::modulus);
  std::vector<std::int64_t> all{0, 1, modulus, modulus - 1, modulus / 2, modulus / 2 + 1};
  if constexpr (F::bits == 61) {
    all.insert(all.end(),
               {-1, 3 * modulus, 3 * modulus + 2, (1 << 30) - 1, -3 * modulus, 1 << 30,
                modulus / 2 - (1 << 30), modulus / 2 - (1 << 30) + 1, modulus / 2 - (1 << 30) + 2});
  }
  std::mt19937_64 random(F::bits);
  for (int i = 0; i < 2; ++i) all.push_back(static_cast<std::int64_t>(random() % F::modulus));
  std::vector<F> values;
  values.reserve(all.size());
  for (const std::int64_t x : all) values.push_back(F::of(x));
  return values;
}

template <class F>
class Field : public testing::Test {
 protected:
  static bool is_reduced_form_of(F x, const mpz_class& exact) {
    const mpz_class modulus = (mpz_class(1) << F::bits) - 1;
    const mpz_class slack = mpz_class(F::bits == 61 ? 1 : 0) << 34;
    return (integer(x) - exact) % modulus == 0 && integer(x) >= -slack &&
           integer(x) <= modulus + slack;
  }

  static bool is_square_of(Gaussian<F> z, const mpz_class& re, const mpz_class& im) {
    return is_reduced_form_of(z.re, F::square_gain * (re * re - im * im)) &&
           is_reduced_form_of(z.im, F::square_gain * 2 * re * im);
  }

  static void check_products(Gaussian<F> z, Gaussian<F> w) {
    const mpz_class straight = integer(z.re) * integer(w.re);
    const mpz_class turned = integer(z.im) * integer(w.im);
    const mpz_class up = integer(z.re) * integer(w.im);
    const mpz_class across = integer(z.im) * integer(w.re);
    const Gaussian<F> product = times(z, gained_twiddle(reduced(w)));
    const auto [of_z, of_w, of_difference] = squares(z, w);
    ASSERT_TRUE(
        is_square_of(of_z, integer(z.re), integer(z.im)) &&
        is_square_of(of_w, integer(w.re), integer(w.im)) &&
        is_square_of(of_difference, integer(z.re) - integer(w.re), integer(z.im) - integer(w.im)) &&
        is_reduced_form_of(z.re * w.re.factor(), straight) &&
        is_reduced_form_of(dot(z.re, w.re.factor(), z.im, w.im.factor()), straight + turned) &&
        is_reduced_form_of(product.re, F::gain * (straight - turned)) &&
        is_reduced_form_of(product.im, F::gain * (across + up)))
        << integer(z.re) << " " << integer(z.im) << " " << integer(w.re) << " " << integer(w.im);
  }
};

using Fields = testing::Types<M31, M61>;
TYPED_TEST_SUITE(Field, Fields, );

TYPED_TEST(Field, MultipliesAtTheEndsOfItsRanges) {
  std::vector<Gaussian<TypeParam>> points;
  for (const auto re : hard_values<TypeParam>()) {
    for (const auto im : hard_values<TypeParam>()) points.push_back({re, im});
  }
  for (const auto z : points) {
    for (const auto w : points) ASSERT_NO_FATAL_FAILURE(this->check_products(z, w));
  }
}

TEST(M61, AGainedFactorKeepsItsBoundsAtTheEndsOfItsRange) {
  constexpr std::int64_t quarter = std::int64_t{1} << 59;
  constexpr std::int64_t turn = 2 * quarter - (1 << 30);
  for (const std::int64_t x : {-quarter, turn - 2, turn - 1, turn, 4 * quarter, 5 * quarter}) {
    const auto [low, high] = M61::of(x).gained_factor();
    EXPECT_TRUE(-(1 << 30) <= low && low < 1 << 30 && -(1 << 29) <= high && high < 1 << 29) << x;
    EXPECT_EQ(M61::without_gain({low, high}).canonical(), M61::of(x).canonical());
  }
}

TEST(M31, AddsShiftsAndReducesAtTheEndsOfItsRange) {
  const auto is = [](M31 x, const mpz_class& exact) {
    return (integer(x) - exact) % M31::modulus == 0;
  };
  for (const M31 a : hard_values<M31>()) {
    for (const M31 b : hard_values<M31>()) {
      EXPECT_TRUE(is(a + b, integer(a) + integer(b)) && is(a - b, integer(a) - integer(b)));
    }
    for (std::uint32_t shift = 0; shift <= M31::bits; ++shift) {
      EXPECT_TRUE(is(a.times_two_to(shift), integer(a) << shift));
      EXPECT_TRUE(is(a, integer(a.over_two_to(shift)) << shift));
    }
  }
  for (const M61 x : hard_values<M61>()) {
    const M61 small = x.reduced();
    EXPECT_TRUE(is(M31::of(static_cast<std::int64_t>(small.value)), integer(small)) &&
                is(M31::of(-static_cast<std::int64_t>(small.value)), -integer(small)));
  }
}

TEST(Coefficient, IsTheIntegerWithItsResiduesUpToTheEdgeOfItsRange) {
  constexpr int edge = (1 << 30) - (1 << 6);
  for (const M61 wide : hard_values<M61>()) {
    for (const int high : {0, 1, -1, edge, -edge, 1 << 29, -(1 << 29), 123'456'789, -987'654'321}) {
      const mpz_class exact = integer(wide) + high * ((mpz_class(1) << M61::bits) - 1);
      const mpz_class narrow = exact % M31::modulus;
      for (const int form : {0, 1}) {
        const std::int64_t modulus = narrow == 0 ? form * std::int64_t{M31::modulus} : 0;
        const Coefficient found(wide, M31::of(narrow.get_si() + modulus));
        EXPECT_EQ(integer(M61{found.low}) + (mpz_class(found.high) << M61::bits), exact);
      }
    }
  }
}

// Four chains, each with the largest carries and the weights that take its sum furthest.
TEST(ChainSum, HoldsTheLargestCarriesAndWeights) {
  constexpr std::uint32_t q = CheckNumber::modulus;
  constexpr std::int32_t half = q / 2;
  const mpz_class radix = CheckNumber::radix;
  const ChainWeights weights{{{half, 0}, {half, 0}, {half, 0}}, {half, 0}};
  for (const int sign : {1, -1}) {
    // Montgomery's reduction adds the most that it can to these.
    const std::int64_t multiple = std::int64_t{-sign} * 0x7FFF'FFFF * q;
    const std::int64_t carry = sign * ((1LL << 58) - (1LL << 33)) + (multiple & 0xFFFF'FFFF);
    const std::int32_t short_carry = sign * ((1 << 26) - 1);
    ChainSum chain;
    for (unsigned i = 0; i < chain_words; ++i) {
      chain.add(static_cast<std::uint64_t>(carry), i, weights, false);
    }
    chain.add_short(short_carry, weights, false);
    const mpz_class sum = integer(M61{chain.value});
    const mpz_class term = integer(M61::of(carry));
    EXPECT_GT(sign * sum, mpz_class(3) << 60);
    EXPECT_EQ(((sum - term - mpz_class(short_carry) * half) * radix - 3 * term * half) % q, 0);

    TileSum tile;
    for (int i = 0; i < 4; ++i)
      tile.add(static_cast<std::int64_t>(chain.value), {{half, 0}}, false);
    EXPECT_EQ((tile.total().form * radix * radix - 4 * sum * half) % q, 0);
  }
}

// Stands in for M61: the range of a value, in units of 2^61, whatever the data.
struct Range {
  static constexpr std::uint32_t bits = M61::bits;
  static constexpr std::uint64_t modulus = M61::modulus;
  static constexpr std::uint32_t gain = M61::gain;
  static constexpr std::uint32_t square_gain = M61::square_gain;
  struct Factor {};

  static constexpr Range of(std::int64_t /*x*/) { return {}; }

  // A constant's range is not followed.
  constexpr void expect_within(double bound) const {
    if (!std::is_constant_evaluated()) expect_from_to(-bound, bound);
  }
  void expect_from_to(double least, double most) const {
    EXPECT_TRUE(least <= low && high <= most) << low << " to " << high;
  }

  [[nodiscard]] constexpr Range reduced() const {
    expect_within(3);
    return {};
  }
  [[nodiscard]] constexpr Factor factor() const {
    expect_within(3);
    return {};
  }

  [[nodiscard]] Factor gained_factor() const {
    expect_from_to(-0.25, 1.25);
    return {};
  }
  static Range without_gain(Factor /*w*/) { return {-1, 1}; }
  [[nodiscard]] Range over_root_two() const { return reduced(); }

  [[nodiscard]] Range over_two_to(int shift) const {
    expect_within(3);
    const double share = std::ldexp(1, -shift);
    return {low * share, 1 + high * share};
  }

  friend constexpr Range operator+(Range a, Range b) { return {a.low + b.low, a.high + b.high}; }
  friend constexpr Range operator-(Range a) { return {-a.high, -a.low}; }
  friend constexpr Range operator-(Range a, Range b) { return a + -b; }
  friend constexpr Range centred_sum(Range a, Range b) { return a + b + Range{-1, -1}; }
  friend constexpr Range operator*(Range x, Factor /*w*/) { return x.reduced(); }
  friend constexpr Range operator*(Range x, Range y) { return x * y.factor(); }
  friend constexpr Range dot(Range x, Factor /*v*/, Range y, Factor /*w*/) {
    return (x.reduced() + y.reduced()).reduced();
  }

  double low = 0;
  double high = 1;
};

Squares<Range> squares(Gaussian<Range> a, Gaussian<Range> b) {
  return {reduced(a), reduced(b), {}};
}

constexpr Gaussian<Range> any_point{{-3, 3}, {-3, 3}};

template <unsigned Size>
void expect_from_to(const Gaussian<Range> (&x)[Size], double least, double most) {
  for (const auto& point : x) {
    point.re.expect_from_to(least, most);
    point.im.expect_from_to(least, most);
  }
}

template <unsigned Size>
void follow_butterflies() {
  const auto any_twist = [](unsigned /*i*/) { return Twiddle<Range>{}; };
  Gaussian<Range> x[Size];
  std::ranges::fill(x, any_point);
  butterfly<Direction::forward>(any_twist, x);
  expect_from_to(x, -3, 3);
  std::ranges::fill(x, Gaussian<Range>{});
  butterfly<Direction::inverse>(any_twist, x);
  expect_from_to(x, 0, 1);
}

template <unsigned Size>
void follow_odd_dft() {
  Range x[Size];
  odd_dft(x);
  for (const Range range : x) range.expect_from_to(0, 1);
}

TEST(M61Ranges, HoldInEveryButterfly) {
  follow_butterflies<2>();
  follow_butterflies<4>();
  follow_butterflies<8>();
  follow_odd_dft<3>();
  follow_odd_dft<7>();
  follow_odd_dft<9>();
}

// So it may go straight to the carries.
TEST(M61Ranges, ARadixOfTwoLeavesValuesThatCanBeUnweighted) {
  Gaussian<Range> x[2];
  dft(x);
  Range lower[1];
  Range upper[1];
  add_sub_each(lower, upper);
  for (const Range range : {x[0].re, x[1].im, lower[0], upper[0]}) {
    range.over_two_to(1).expect_from_to(-1, 1.5);
    range.expect_from_to(-1, 1);
  }
}

TEST(M61Ranges, HoldInThePointwiseStep) {
  for (const bool is_square : {true, false}) {
    Leaves<Range> leaves;
    leaves.use({});
    leaves.turn();
    std::ranges::fill(leaves.a, any_point);
    std::ranges::fill(leaves.b, any_point);
    leaves.transform<Direction::forward>();
    const Leaves<Range> factor = leaves;
    for (unsigned i = 0; i < Leaves<Range>::size; ++i) {
      is_square ? leaves.square_at(i)
                : leaves.multiply_at(i, Leaves<Range>::as_factor(factor.a[i]),
                                     Leaves<Range>::as_factor(factor.b[i]));
    }
    leaves.transform<Direction::inverse>();
    expect_from_to(leaves.a, 0, 1);
    expect_from_to(leaves.b, 0, 1);
  }
}

}  // namespace
}  // namespace lehmer::kernels::ntt
