// The kernels' building blocks, each against a plain version in extended precision or integers.
#include <gtest/gtest.h>

#include <complex>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "device/iteration_state.cuh"
#include "device/real_product.cuh"
#include "device/rounding.cuh"
#include "engine/tables.hpp"

namespace lehmer::kernels {
namespace {

using Exact = std::complex<long double>;

Exact exact_root(std::size_t k, std::size_t n) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (k % n) / n);
}

long double distance(Complex a, Exact b) { return std::abs(Exact(a.re, a.im) - b); }

// The naive transform of real words packed in pairs.
std::vector<Complex> packed_spectrum(const std::vector<double>& words) {
  const auto n = static_cast<std::uint32_t>(words.size() / 2);
  return tabulate(n, [&](std::size_t k) {
    Exact sum;
    for (std::size_t j = 0; j < n; ++j) {
      sum += Exact(words[2 * j], words[2 * j + 1]) * exact_root(j * k, n);
    }
    return Complex{static_cast<double>(sum.real()), static_cast<double>(sum.imag())};
  });
}

TEST(RealProduct, GivesTheSpectrumOfTheCyclicConvolution) {
  constexpr std::uint32_t n = 12;
  std::mt19937 random(1);
  const auto draw = [&](std::uint32_t /*index*/) { return static_cast<double>(random() % 19) - 9; };
  const auto x = tabulate(2 * n, draw);
  for (const auto& y : {x, tabulate(2 * n, draw)}) {
    std::vector<double> product(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t j = 0; j < y.size(); ++j) product[(i + j) % x.size()] += x[i] * y[j];
    }
    const auto pair_at = [&](const std::vector<double>& words, std::uint32_t k) {
      const auto spectrum = packed_spectrum(words);
      return MirrorPair{spectrum[k], spectrum[(n - k) % n]};
    };
    for (std::uint32_t k = 0; k < n; ++k) {
      const Complex cross = cross_factor(unit_root(k, n));
      const MirrorPair got = x == y ? real_square(pair_at(x, k), cross)
                                    : real_product(pair_at(x, k), pair_at(y, k), cross);
      const MirrorPair expected = pair_at(product, k);
      EXPECT_LT(distance(got.at - expected.at, 0), 1e-11) << k;
      EXPECT_LT(distance(got.mirror - expected.mirror, 0), 1e-11) << k;
    }
  }
}

TEST(Roots, AreGoodToTheLastBit) {
  const auto stream = cuda::make_stream();
  for (const std::uint32_t n : {16U, 560U, 746'496U}) {
    ConstantTables tables(stream.get());
    const Roots roots = make_roots(tables, n);
    for (std::uint32_t k = 0; k <= n; k += 1 + n / 5000) {
      ASSERT_LT(distance(roots(k), exact_root(k, n)), 0x1p-52) << k << " of " << n;
    }
  }
}

std::int64_t rounded(Rounder<true>& rounder, double value, double factor = 1) {
  std::int64_t total = 0;
  rounder.add_rounded(total, value, factor);
  return total;
}

TEST(Rounder, RoundsAndKeepsTheLargestError) {
  Rounder<true> rounder;
  EXPECT_EQ(rounded(rounder, -3.0625, 2), -6);
  EXPECT_EQ(rounder.worst(), 0.125F);
  EXPECT_EQ(rounded(rounder, 0x1p49 - 0.25), 1LL << 49);
  EXPECT_EQ(rounded(rounder, 7), 7);
  EXPECT_EQ(rounder.worst(), 0.25F);
}

// These are whole numbers or none at all, so the distance to an integer would not show them.
TEST(Rounder, TakesNanAndOversizedValuesForErrors) {
  using Limits = std::numeric_limits<double>;
  for (const double value : {Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(),
                             -Limits::infinity(), 0x1p51, -0x1.1p51, -0x1.8p53, 1e300}) {
    Rounder<true> rounder;
    rounded(rounder, value);
    rounded(rounder, 1);
    EXPECT_EQ(rounder.worst(), INFINITY) << value;
  }
}

TEST(Words, SplitIsExactAndBalanced) {
  std::mt19937_64 random(1);
  for (std::uint32_t width = 1; width <= WordLayout::max_width; ++width) {
    for (int i = 0; i < 100; ++i) {
      const auto value = static_cast<std::int64_t>(random()) >> (12 + i % 50);
      auto carry = value;
      const auto word = split_word(carry, width);
      ASSERT_EQ(word + carry * (1LL << width), value);
      ASSERT_TRUE(-(1 << (width - 1)) <= word && word < 1 << (width - 1));
    }
  }
}

TEST(Words, PhasesAndWidthsFollowTheLayout) {
  const WordLayout layout(9973, 480);
  const WordGrid grid(9973, 480);
  for (std::uint32_t j = 0; j < layout.length(); ++j) {
    ASSERT_EQ(grid.width(layout.phase(j)), layout.first_bit(j + 1) - layout.first_bit(j));
    ASSERT_EQ(grid.next_phase(layout.phase(j)), layout.phase(j + 1));
    ASSERT_EQ(grid.add_phases(layout.phase(j), layout.phase(77)), layout.phase(j + 77));
  }
}

TEST(Subtrahend, FindsTheShiftedTwo) {
  for (const auto& layout : {WordLayout(521, 32), WordLayout(1'199'999'993, 80U << 20)}) {
    const Exponent p = layout.exponent();
    for (std::uint32_t i = 0; i < 521; ++i) {
      const auto shift = static_cast<std::uint32_t>(std::uint64_t{p - 1} * i / 520);
      ShiftedTwo shifted(shift);
      shifted.advance({p, layout.length()});
      const Subtrahend two = shifted.subtrahend();
      const auto bit = (shift_after(p, shift, 1) + 1) % p;
      ASSERT_LT(bit, layout.first_bit(two.word + 1));
      ASSERT_EQ(two.bit, bit - layout.first_bit(two.word));
    }
  }
}

}  // namespace
}  // namespace lehmer::kernels
