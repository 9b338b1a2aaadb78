// Butterflies of 2, 4, 8 and 16 points, in registers.
//
// Forward, one takes a polynomial modulo y^Size - t^Size to its values at t w^k, where w is a root
// of unity, in the bit-reversed order of k. The inverse gives Size times the polynomial.
#pragma once

#include "ntt/gaussian.cuh"

namespace lehmer::kernels::ntt {

// (a, b) <- (a + b, a - b)
template <class F>
LEHMER_HOST_DEVICE void add_sub(Gaussian<F>& a, Gaussian<F>& b) {
  const Gaussian<F> sum = a + b;
  b = a - b;
  a = sum;
}

// The same for reduced values, which it leaves from -1 to 1.
template <class F>
LEHMER_HOST_DEVICE void add_sub_reduced(Gaussian<F>& a, Gaussian<F>& b) {
  const Gaussian<F> sum{centred_sum(a.re, b.re), centred_sum(a.im, b.im)};
  b = a - b;
  a = sum;
}

// (a, b) <- (a + i b, a - i b)
template <class F>
LEHMER_HOST_DEVICE void add_sub_turned(Gaussian<F>& a, Gaussian<F>& b) {
  const Gaussian<F> sum{a.re - b.im, a.im + b.re};
  b = {a.re + b.im, a.im - b.re};
  a = sum;
}

// Takes reduced values. The results are in bit-reversed order, and from -3 to 3.
template <unsigned Size, class F>
LEHMER_HOST_DEVICE void dft(Gaussian<F> (&x)[Size]) {
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size / 2; ++i) add_sub_reduced(x[i], x[i + Size / 2]);
  if constexpr (Size == 8) {
    x[0] = reduced(x[0]);
    x[2] = reduced(x[2]);
    x[5] = times_eighth_root(x[5]);
    x[7] = times_eighth_root(times_i(x[7]));
    add_sub_reduced(x[0], x[2]);
    add_sub(x[1], x[3]);
    add_sub_turned(x[4], x[6]);
    add_sub_reduced(x[5], x[7]);
  }
  LEHMER_UNROLL
  for (unsigned i = 0; i + 4 <= Size; i += 4) {
    add_sub(x[i], x[i + 1]);
    add_sub_turned(x[i + 2], x[i + 3]);
  }
}

constexpr LEHMER_HOST_DEVICE unsigned bit_reversed(unsigned i, unsigned size) {
  return ((i & 1) << 2 | (i & 2) | i >> 2) * size / 8;
}

// The forward DFT, read backwards.
template <unsigned Size, class F>
LEHMER_HOST_DEVICE void inverse_dft(Gaussian<F> (&x)[Size]) {
  Gaussian<F> y[Size];
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) y[i] = x[bit_reversed(i, Size)];
  dft(y);
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) x[i] = y[bit_reversed((Size - i) % Size, Size)];
}

// t = 1
struct NoTwist {};

// t is the sixteenth root, whose even powers need no product.
template <class Twist>
struct Sixteenths {
  Twist odd_powers;
};

// Each x becomes x t^i, or for the inverse x / t^i, reduced. twist(i) is t^i.
template <Direction D, class Twist, class... Point>
LEHMER_HOST_DEVICE void twist_by(const Twist& twist, unsigned i, Point&... x) {
  if (i == 0) {
    ((x = reduced(x)), ...);
  } else {
    const auto power = twist(i);
    ((x = times<D>(x, power)), ...);
  }
}

// A forward transform starts from reduced values.
template <Direction D, class Point>
LEHMER_HOST_DEVICE void twist_by(NoTwist /*twist*/, unsigned /*i*/, Point& x) {
  if constexpr (D == Direction::inverse) x = reduced(x);
}

// Forward, for x from -1 to 1.
template <Direction D, class Twist, class Point>
LEHMER_HOST_DEVICE void twist_by(const Sixteenths<Twist>& twist, unsigned i, Point& x) {
  if (i % 2 == 1) return twist_by<D>(twist.odd_powers, i, x);
  const unsigned eighths = (D == Direction::forward ? i / 2 : 8 - i / 2) % 8;
  if (D == Direction::inverse && eighths % 2 == 1) x = reduced(x);
  LEHMER_UNROLL
  for (unsigned quarter = 0; quarter < eighths / 2; ++quarter) x = times_i(x);
  x = eighths % 2 == 1 ? times_eighth_root(x) : reduced(x);
}

// Of one or more lines, which share the work on the twist. The inverse takes reduced values, and
// gives them.
template <Direction D, class Twist, unsigned Size, class... Point>
LEHMER_HOST_DEVICE void butterfly(const Twist& twist, Point (&... lines)[Size]) {
  if constexpr (D == Direction::inverse) (inverse_dft(lines), ...);
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) twist_by<D>(twist, i, lines[i]...);
  if constexpr (D == Direction::forward) (dft(lines), ...);
}

// Of 16 points with t = 1, which takes reduced values. `sixteenths` is the twist of its upper half.
template <Direction D, class F, class Twist>
LEHMER_HOST_DEVICE void double_butterfly(const Twist& sixteenths, Gaussian<F> (&lower)[8],
                                         Gaussian<F> (&upper)[8]) {
  const auto halves = [&] {
    butterfly<D>(NoTwist{}, lower);
    butterfly<D>(Sixteenths<Twist>{sixteenths}, upper);
  };
  if constexpr (D == Direction::inverse) halves();
  LEHMER_UNROLL
  for (unsigned i = 0; i < 8; ++i) {
    add_sub(lower[i], upper[i]);
    lower[i] = reduced(lower[i]);
    if constexpr (D == Direction::inverse) upper[i] = reduced(upper[i]);
  }
  if constexpr (D == Direction::forward) halves();
}

}  // namespace lehmer::kernels::ntt
