// The pointwise step of a real cyclic convolution that was transformed as n complex points.
//
// Pack the even words E and the odd words O as z = E + i O, with spectrum Z. Then with a = Z[k] and
// b = conj Z[n - k], E's spectrum is (a + b) / 2 and O's is (a - b) / 2i. The product has even part
// E E' + w^k O O' and odd part E O' + O E', where w = exp(-2 pi i / n). Packed again, that is
//
//   a a' - t  at k,   conj(b b' - t)  at n - k,   with t = (1 + w^k) / 4 * (a - b)(a' - b').
#pragma once

#include "device/complex.cuh"

namespace lehmer::kernels {

// Z[k] and Z[n - k].
struct MirrorPair {
  Complex at;
  Complex mirror;
};

// -(1 + w^k) / 4
LEHMER_HOST_DEVICE Complex cross_factor(Complex root) {
  return {fma(root.re, -0.25, -0.25), root.im * -0.25};
}

LEHMER_HOST_DEVICE MirrorPair real_product(MirrorPair x, MirrorPair y, Complex cross) {
  const Complex t = cross * ((x.at - conj(x.mirror)) * (y.at - conj(y.mirror)));
  return {mul_add(x.at, y.at, t), mul_add(x.mirror, y.mirror, conj(t))};
}

// a^2 + c
LEHMER_HOST_DEVICE Complex square_add(Complex a, Complex c) {
  return {fma(a.re, a.re, fma(-a.im, a.im, c.re)), fma(a.re + a.re, a.im, c.im)};
}

LEHMER_HOST_DEVICE MirrorPair real_square(MirrorPair x, Complex cross) {
  const Complex t = cross * square(x.at - conj(x.mirror));
  return {square_add(x.at, t), square_add(x.mirror, conj(t))};
}

}  // namespace lehmer::kernels
