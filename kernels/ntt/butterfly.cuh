// Butterflies of 2, 4 and 8 points, in registers.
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

// t = 1
struct NoTwist {};

// x t^i, or for the inverse x / t^i, reduced. twist(i) is t^i.
template <Direction D, class F, class Twist>
LEHMER_HOST_DEVICE Gaussian<F> twisted(Gaussian<F> x, unsigned i, const Twist& twist) {
  return i == 0 ? reduced(x) : times<D>(x, twist(i));
}

// A forward transform starts from reduced values.
template <Direction D, class F>
LEHMER_HOST_DEVICE Gaussian<F> twisted(Gaussian<F> x, unsigned /*i*/, NoTwist /*twist*/) {
  return D == Direction::forward ? x : reduced(x);
}

// The inverse takes reduced values, and gives them.
template <Direction D, unsigned Size, class F, class Twist>
LEHMER_HOST_DEVICE void butterfly(Gaussian<F> (&x)[Size], const Twist& twist) {
  Gaussian<F> y[Size];
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) {
    y[i] = D == Direction::forward ? twisted<D>(x[i], i, twist) : x[bit_reversed(i, Size)];
  }
  dft(y);
  // The inverse DFT is the forward one, read backwards.
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) {
    x[i] = D == Direction::forward ? y[i]
                                   : twisted<D>(y[bit_reversed((Size - i) % Size, Size)], i, twist);
  }
}

}  // namespace lehmer::kernels::ntt
