// The fused engine's DFTs, twiddles and swizzles, each against a plain result on the host.
#include <gtest/gtest.h>

#include <complex>
#include <memory>
#include <numbers>
#include <random>
#include <set>
#include <vector>

#include "engine/fused/fused_tables.hpp"
#include "fused/catalogue.hpp"
#include "fused/twiddles.cuh"

namespace lehmer::kernels::fused {
namespace {

using Precise = std::complex<long double>;

Precise precise(Complex z) { return {z.re, z.im}; }

// Of order n, to the power k.
Precise root_power(Direction direction, std::int64_t k, std::int64_t n) {
  const long double turns = static_cast<long double>(k % n) / n;
  return std::polar(
      1.0L, (direction == Direction::forward ? -2 : 2) * std::numbers::pi_v<long double> * turns);
}

std::vector<Complex> random_points(int count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> part(-1, 1);
  return tabulate(count, [&](std::size_t) { return Complex{part(random), part(random)}; });
}

// out[f] = sum over j of in[j] r^(j (x + M f)), with r of order L M. A centred j starts at -L / 2.
void expect_transform(const std::vector<Complex>& in, const std::vector<Complex>& out,
                      Direction direction, std::int64_t x, std::int64_t m, bool centred) {
  const std::int64_t length = std::ssize(in);
  const std::int64_t first = centred ? -length / 2 : 0;
  for (std::int64_t f = 0; f < length; ++f) {
    Precise sum;
    for (std::int64_t j = first; j < first + length; ++j) {
      sum +=
          precise(in[(j + length) % length]) * root_power(direction, j * (x + m * f), length * m);
    }
    ASSERT_LT(std::abs(precise(out[f]) - sum), 2e-15 * std::sqrt(length))
        << "output " << f << " of " << length << ", line " << x;
  }
}

// Of the points first, first + stride, ..., in place.
template <Radix R, Direction D, class AnyTwist>
void run_dft(std::vector<Complex>& points, int first, int stride, const AnyTwist& twist) {
  Complex x[R.size];
  for (int i = 0; i < R.size; ++i) x[i] = points[first + i * stride];
  dft<R, D>(x, twist);
  for (int i = 0; i < R.size; ++i) points[first + i * stride] = x[i];
}

template <Radix R, Direction D>
void expect_dft() {
  constexpr int x = 3;
  constexpr int m = 7;
  Twist<R> twist{};
  for (int i = 0; i < R.powers(); ++i) {
    const Precise power = root_power(D, x * R.exponent(i), R.size * m);
    twist.power[i] = {static_cast<double>(power.real()), static_cast<double>(power.imag())};
  }
  const auto in = random_points(R.size);
  auto out = in;
  run_dft<R, D>(out, 0, 1, twist);
  expect_transform(in, out, D, x, m, R.centred);
  if constexpr (!R.centred) {
    out = in;
    run_dft<R, D>(out, 0, 1, NoTwist{});
    expect_transform(in, out, D, 0, 1, false);
  }
}

// The middle and inner radices are among the rows' outer ones.
TEST(FusedDft, MatchesTheSumAtEveryRadixOfTheCatalogue) {
  repeat<row_shapes.size()>([](auto i) {
    constexpr Radix radix = row_shapes[decltype(i)::value].first_radix();
    expect_dft<radix, Direction::forward>();
    expect_dft<radix, Direction::inverse>();
  });
  repeat<column_shapes.size()>([](auto i) {
    expect_dft<column_shapes[decltype(i)::value].first_radix(), Direction::inverse>();
  });
}

// Takes lines through the three stages of a pass, with the engine's own tables.
template <Shape S>
class Stages {
 public:
  explicit Stages(const Shape& other) : other_(other) {}

  void expect_inward(int run) {
    constexpr Direction way = direction_of<S, Way::inward>;
    const int line = run % S.sides();
    std::copy_n(tables_.lines + run / S.sides() * S.tile_twiddles(), S.tile_twiddles(),
                tile_->twiddles);
    const auto in = random_points(S.length());
    auto work = in;
    auto out = in;
    for (int i = 0; i < S.sub_length(); ++i) {
      run_dft<S.first_radix(), way>(work, i, S.sub_length(), twiddles_.inward_outer(line));
    }
    for (int s = 0; s < S.outer; ++s) {
      const int per_side = S.outer / S.sides();
      const auto twist = twiddles_.inward_middle(line, s % per_side * S.sides() + s / per_side);
      for (int c = 0; c < S.inner; ++c)
        run_dft<Radix{S.middle}, way>(work, s * S.sub_length() + c, S.inner, twist);
    }
    for (int point = 0; point < S.positions(); ++point) {
      const int first = start_of(point);
      run_dft<Radix{S.inner}, way>(work, first, 1,
                                   twiddles_.inward_inner(line, S.position_of(point)));
      for (int m = 0; m < S.inner; ++m) out[point + m * S.positions()] = work[first + m];
    }
    expect_transform(in, out, way, other_.line_of_run(run), other_.length(), S.is_column);
  }

  void expect_outward() {
    constexpr Direction way = direction_of<S, Way::outward>;
    const auto in = random_points(S.length());
    auto work = in;
    for (int point = 0; point < S.positions(); ++point) {
      for (int m = 0; m < S.inner; ++m) work[start_of(point) + m] = in[point + m * S.positions()];
      run_dft<Radix{S.inner}, way>(work, start_of(point), 1, NoTwist{});
    }
    for (int i = 0; i < S.outer * S.inner; ++i) {
      const int c = i % S.inner;
      run_dft<Radix{S.middle}, way>(work, i / S.inner * S.sub_length() + c, S.inner,
                                    twiddles_.outward_middle(c));
    }
    for (int i = 0; i < S.sub_length(); ++i)
      run_dft<Radix{S.outer}, way>(work, i, S.sub_length(), twiddles_.outward_outer(i));
    expect_transform(in, work, way, 0, 1, false);
  }

 private:
  static int start_of(int point) {
    return point % S.outer * S.sub_length() + point / S.outer * S.inner;
  }

  Shape other_;
  cuda::Stream stream_ = cuda::make_stream();
  ConstantTables constants_{stream_.get()};
  TwiddleTables tables_ = make_twiddles(constants_, S, other_);
  std::unique_ptr<Tile<S>> tile_ = std::make_unique<Tile<S>>();
  Twiddles<S> twiddles_{*tile_, tables_};
};

template <Shape S>
void expect_stages(const Shape& other) {
  Stages<S> stages(other);
  for (const int run : {0, 1, 9, other.runs() - 1}) stages.expect_inward(run);
  stages.expect_outward();
}

TEST(FusedTwiddles, MakeThreeStagesTheTransformOfALine) {
  expect_stages<row_shapes[0]>(column_shapes[0]);
  expect_stages<row_shapes[3]>(column_shapes[5]);
  expect_stages<column_shapes[2]>(row_shapes[7]);
  expect_stages<column_shapes[5]>(row_shapes[2]);
}

// Eight neighbouring cells lie in the eight banks.
template <Shape S, Order O>
void expect_swizzle() {
  const auto tile = std::make_unique<Tile<S>>();
  constexpr unsigned cells = Tile<S>::group_cells;
  const auto place = [&](auto... parts) { return &tile->template cell<O>(parts...) - tile->cells; };
  std::set<std::ptrdiff_t> taken;
  for (unsigned i = 0; i < S.points(); ++i) {
    const unsigned group = i / cells;
    const unsigned offset = i % cells;
    ASSERT_EQ(place(group, 0U, offset) / 8, i / 8);
    ASSERT_TRUE(taken.insert(place(group, 0U, offset)).second) << i;
    for (const unsigned bits : {1U, 3U, 15U}) {
      ASSERT_EQ(place(group & bits, group & ~bits, offset % 4, offset / 4 * 4),
                place(group, 0U, offset));
      ASSERT_EQ(place(group & ~bits, group & bits, offset / 4 * 4, offset % 4),
                place(group, 0U, offset));
    }
  }
  // In the inner stage, eight lanes read the same point of eight positions.
  for (unsigned first = 0; O == Order::working && first < S.positions(); first += 8) {
    std::set<std::ptrdiff_t> banks;
    for (unsigned lane = first; lane < std::min<unsigned>(first + 8, S.positions()); ++lane) {
      ASSERT_TRUE(banks.insert(place(lane / S.sides(), 0U, lane % S.sides()) % 8).second) << lane;
    }
  }
}

TEST(FusedSwizzle, KeepsEachCellInItsEightAndEightLanesInEightBanks) {
  const auto expect_both_orders = []<Shape S>() {
    expect_swizzle<S, Order::stored>();
    expect_swizzle<S, Order::working>();
  };
  // They depend on the inner radix alone: 4, 8, 12 or 16.
  expect_both_orders.operator()<row_shapes.front()>();
  expect_both_orders.operator()<row_shapes[7]>();
  expect_both_orders.operator()<row_shapes[23]>();
  expect_both_orders.operator()<row_shapes.back()>();
  expect_both_orders.operator()<column_shapes.front()>();
  expect_both_orders.operator()<column_shapes[5]>();
  expect_both_orders.operator()<column_shapes.back()>();
}

TEST(FusedSwizzle, RenumbersPositionsAndRunsWithoutLoss) {
  std::vector<Shape> shapes(row_shapes.begin(), row_shapes.end());
  shapes.insert(shapes.end(), column_shapes.begin(), column_shapes.end());
  for (const Shape& shape : shapes) {
    for (int point = 0; point < shape.positions(); ++point) {
      ASSERT_LT(shape.position_of(point), shape.positions());
      ASSERT_EQ(shape.first_point(shape.position_of(point)), point);
    }
    std::set<int> lines;
    for (int run = 0; run < shape.runs(); ++run) lines.insert(shape.line_of_run(run));
    EXPECT_EQ(std::ssize(lines), shape.runs());
    EXPECT_EQ(*lines.rbegin(), shape.runs() - 1);
  }
}

}  // namespace
}  // namespace lehmer::kernels::fused
