#include "engine/fused/transform_gain.hpp"

#include <random>

#include "engine/tables.hpp"
#include "fused/catalogue.hpp"
#include "fused/dft.cuh"

namespace lehmer {
namespace {

using namespace kernels::fused;
using kernels::Complex;

template <int Size>
long double energy_of(const Complex (&points)[Size]) {
  long double sum = 0;
  for (const Complex x : points) sum += 1.0L * x.re * x.re + 1.0L * x.im * x.im;
  return sum;
}

// An exact DFT multiplies the sum of the squares by its length, so the kernels' own DFT shows its
// gain there. Its other errors average out. twist(i) is that of butterfly i.
template <Radix R, class TwistOf>
long double gain_of_dft(const TwistOf& twist) {
  constexpr int butterflies = 384;
  std::mt19937_64 random(R.size);
  const auto sample = [&] { return static_cast<double>(static_cast<std::int64_t>(random())); };
  long double exact = 0;
  long double excess = 0;
  for (int i = 0; i < butterflies; ++i) {
    Complex x[R.size];
    for (Complex& point : x) point = {sample(), sample()};
    const long double energy = R.size * energy_of(x);
    dft<R, kernels::Direction::forward>(x, twist(i));
    exact += energy;
    excess += energy_of(x) - energy;
  }
  return excess / exact / 2;
}

// Of a stage that follows transforms of length `before`.
template <Radix R>
long double gain_of_stage(int before) {
  return gain_of_dft<R>([&](int butterfly) {
    Twist<R> twist{};
    for (int i = 0; i < R.powers(); ++i) {
      twist.power[i] = unit_root(std::int64_t{butterfly % before} * R.exponent(i), before * R.size);
    }
    return twist;
  });
}

// Both factors of a product go forward, which is outwards in the columns and inwards in the rows.
template <Shape S>
long double gain_of_pass() {
  constexpr int any_lines = 1009;  // their twists are too many for any to recur
  const long double inward = gain_of_stage<S.first_radix()>(any_lines) +
                             gain_of_stage<Radix{S.middle}>(S.outer) +
                             gain_of_stage<Radix{S.inner}>(S.positions());
  const long double outward = gain_of_dft<Radix{S.inner}>([](int) { return NoTwist{}; }) +
                              gain_of_stage<Radix{S.middle}>(S.inner) +
                              gain_of_stage<Radix{S.outer}>(S.sub_length());
  return inward + outward + (S.is_column ? outward : inward);
}

template <const auto& Shapes>
long double gain_of_pass_in(const Shape& shape) {
  long double gain = 0;
  repeat<Shapes.size()>([&](auto i) {
    if (shape != Shapes[i]) return;
    static const long double known = gain_of_pass<Shapes[decltype(i)::value]>();
    gain = known;
  });
  return gain;
}

}  // namespace

long double product_gain(const FusedPlan& plan) {
  return gain_of_pass_in<column_shapes>(plan.columns) + gain_of_pass_in<row_shapes>(plan.rows);
}

}  // namespace lehmer
