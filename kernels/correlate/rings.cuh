// For each kind of spectrum: how a pair of points becomes planes that multiply on their own, and
// back. A `Ring` is made for one pair.
#pragma once

#include "audit/audit.hpp"
#include "correlate/correlate.hpp"
#include "device/real_product.cuh"

namespace lehmer::kernels {

template <class Pairs>
class Ring;

LEHMER_DEVICE std::uint32_t first_of_pair(std::uint32_t pair, std::uint32_t stride) {
  return pair + pair / stride * stride;
}

// With the E, O and w^k of device/real_product.cuh, and s^2 = w^k, the planes are 2 (E + s O) and
// 2 (E - s O): two values of the spectrum of all N words.
template <>
class Ring<ComplexPairs> {
 public:
  using Point = Complex;
  using Factor = Complex;
  static constexpr unsigned lanes = 2;
  static constexpr unsigned planes = 2;
  static constexpr unsigned tile = 7;  // odd, so that neighbouring tiles are in different banks

  // The ruler has the round-off of a transform, so it gives k, and k gives the root.
  LEHMER_DEVICE Ring(const ComplexPairs& pairs, std::uint32_t pair)
      : at_(pairs.stride == 0 ? pair : first_of_pair(pair, pairs.stride)),
        mirror_(pairs.stride == 0 ? (pairs.points - pair) % pairs.points : at_ + pairs.stride) {
    constexpr double pi = 3.14159265358979323846;
    const Complex mark = pairs.ruler[at_];
    const double turns = rint(atan2(mark.im, mark.re) / (2 * pi) * pairs.points) / pairs.points;
    Complex root{};
    sincospi(turns, &root.im, &root.re);
    root_over_i_ = {root.im, -root.re};
  }

  LEHMER_DEVICE void load(const void* operand, Point (&x)[planes]) const {
    const Complex a = static_cast<const Complex*>(operand)[at_];
    const Complex b = conj(static_cast<const Complex*>(operand)[mirror_]);
    const Complex odd = (a - b) * root_over_i_;
    x[0] = a + b + odd;
    x[1] = a + b - odd;
  }

  LEHMER_DEVICE void store(void* operand, const Point (&x)[planes]) const {
    const auto eighth = [](Complex z) { return Complex{z.re / 8, z.im / 8}; };
    const Complex even = eighth(x[0] + x[1]);
    const Complex odd = eighth(x[0] - x[1]) * conj(root_over_i_);
    static_cast<Complex*>(operand)[mirror_] = conj(even - odd);
    static_cast<Complex*>(operand)[at_] = even + odd;
  }

  static LEHMER_DEVICE Factor factor(Point x) { return x; }

  // sum + (x + y) weight
  static LEHMER_DEVICE Point with_term(Point sum, Point x, Point y, Factor weight) {
    return mul_add(x + y, weight, sum);
  }

 private:
  std::uint32_t at_;
  std::uint32_t mirror_;
  Complex root_over_i_{};
};

// The planes are the a, b and a - b of ntt/pointwise.cuh, since a square root is dear here. All
// values are kept reduced.
template <class F>
class Ring<FieldPairs<F>> {
 public:
  using Point = ntt::Gaussian<F>;
  using Factor = ntt::Twiddle<F>;
  static constexpr unsigned lanes = 32 / sizeof(Point);
  static constexpr unsigned planes = 3;
  static constexpr unsigned tile = sizeof(Point) == 8 ? 7 : 3;

  LEHMER_DEVICE Ring(const FieldPairs<F>& pairs, std::uint32_t pair)
      : at_(pairs.first + first_of_pair(pair, pairs.stride)), stride_(pairs.stride) {
    const Point mark = unscaled(pairs.ruler[at_]);
    const Point root{mark.re.times_two_to(F::bits - pairs.ruler_log),
                     mark.im.times_two_to(F::bits - pairs.ruler_log)};
    cross_ = factor(ntt::over<4>(reduced(Point{root.re + F::of(1), root.im})));
  }

  LEHMER_DEVICE void load(const void* operand, Point (&x)[planes]) const {
    x[0] = reduced(static_cast<const Point*>(operand)[at_]);
    x[1] = reduced(static_cast<const Point*>(operand)[at_ + stride_]);
    x[2] = reduced(x[0] - x[1]);
  }

  LEHMER_DEVICE void store(void* operand, const Point (&x)[planes]) const {
    const Point t = times(x[2], cross_);
    static_cast<Point*>(operand)[at_] = unscaled(x[0] - t);
    static_cast<Point*>(operand)[at_ + stride_] = unscaled(x[1] - t);
  }

  static LEHMER_DEVICE Factor factor(Point x) { return twiddle_of(reduced(x)); }

  static LEHMER_DEVICE Point with_term(Point sum, Point x, Point y, Factor weight) {
    return reduced(sum + times(x + y, weight));
  }

 private:
  // Takes out the factor that Leaves::as_factor puts in, of which a product has two.
  static LEHMER_DEVICE Point unscaled(Point x) {
    x = reduced(x);
    return F::gain == F::square_gain ? x : reduced(x + x);
  }
  static_assert(F::gain == F::square_gain || F::gain == 2 * F::square_gain);

  std::size_t at_;
  std::uint32_t stride_;
  Factor cross_{};
};

template <>
class Ring<Tags> {
 public:
  using Point = CheckNumber;
  using Factor = CheckNumber;
  static constexpr unsigned lanes = 1;
  static constexpr unsigned planes = 1;
  static constexpr unsigned tile = 1;

  LEHMER_DEVICE Ring(Tags /*tags*/, std::uint32_t /*pair*/) {}

  static LEHMER_DEVICE void load(const void* tag, Point (&x)[planes]) {
    x[0] = sum_in(*static_cast<const std::int32_t*>(tag));
  }

  static LEHMER_DEVICE void store(void* tag, const Point (&x)[planes]) {
    *static_cast<std::int32_t*>(tag) = tag_of(x[0]);
  }

  static LEHMER_DEVICE Factor factor(Point x) { return x; }

  static LEHMER_DEVICE Point with_term(Point sum, Point x, Point y, Factor weight) {
    return sum + (x + y) * weight;
  }
};

}  // namespace lehmer::kernels
