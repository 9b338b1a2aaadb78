// The field re + i im over M31 or M61. With q = 2^bits - 1, it has roots of unity of order q + 1, a
// power of two, whose inverses are their conjugates. So they serve as the complex ones do.
#pragma once

#include "device/direction.cuh"
#include "ntt/m31.cuh"
#include "ntt/m61.cuh"

namespace lehmer::kernels::ntt {

template <class F>
struct alignas(2 * sizeof(F)) Gaussian {
  F re;
  F im;
};

// A Gaussian that is ready to multiply by.
template <class F>
struct alignas(2 * sizeof(typename F::Factor)) Twiddle {
  typename F::Factor re;
  typename F::Factor im;
};

template <>
struct alignas(16) Twiddle<M61> {
  M61::Factor sum;  // re + im, limb by limb
  M61::Factor im;
};

template <class F>
LEHMER_HOST_DEVICE Gaussian<F> operator+(Gaussian<F> a, Gaussian<F> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class F>
LEHMER_HOST_DEVICE Gaussian<F> operator-(Gaussian<F> a, Gaussian<F> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class F>
LEHMER_HOST_DEVICE Gaussian<F> reduced(Gaussian<F> z) {
  return {z.re.reduced(), z.im.reduced()};
}

template <class F>
LEHMER_HOST_DEVICE Gaussian<F> times_i(Gaussian<F> z) {
  return {-z.im, z.re};
}

// The eighth root is (1 + i) / sqrt(2), and 1 / sqrt(2) = 2^((bits - 1) / 2). The result is
// reduced.
template <class F>
LEHMER_HOST_DEVICE Gaussian<F> times_eighth_root(Gaussian<F> z) {
  return {(z.re - z.im).over_root_two(), (z.re + z.im).over_root_two()};
}

template <class F>
LEHMER_HOST_DEVICE Twiddle<F> twiddle_of(Gaussian<F> z) {
  return {z.re.factor(), z.im.factor()};
}

LEHMER_HOST_DEVICE Twiddle<M61> twiddle_of(Gaussian<M61> z) {
  const M61::Factor re = z.re.factor();
  const M61::Factor im = z.im.factor();
  return {{re.low + im.low, re.high + im.high}, im};
}

// z w, or for the inverse transform z conj(w). The result is reduced.
template <Direction D = Direction::forward, class F>
LEHMER_HOST_DEVICE Gaussian<F> times(Gaussian<F> z, Twiddle<F> w) {
  if constexpr (D == Direction::forward) {
    return {dot(z.re, w.re, -z.im, w.im), dot(z.re, w.im, z.im, w.re)};
  } else {
    return {dot(z.re, w.re, z.im, w.im), dot(-z.re, w.im, z.im, w.re)};
  }
}

// The same with three products for four. They are taken limb by limb, so the sums come out as those
// of two products would, and keep their bounds.
template <Direction D = Direction::forward>
LEHMER_HOST_DEVICE Gaussian<M61> times(Gaussian<M61> z, Twiddle<M61> w) {
  constexpr bool forward = D == Direction::forward;
  const M61::Limbs re = z.re.limbs();
  const M61::Limbs im = z.im.limbs();
  const M61::Limbs skew = forward ? M61::Limbs{re.low - im.low, re.high - im.high}
                                  : M61::Limbs{im.low - re.low, im.high - re.high};
  const M61::Factor difference{w.sum.low - w.im.low - w.im.low, w.sum.high - 2 * w.im.high};
  const M61::Products shared = M61::Products{}.plus(skew, w.im);
  return {shared.plus(re, forward ? difference : w.sum).reduced(),
          shared.plus(im, forward ? w.sum : difference).reduced()};
}

// For z from -1 to 1. The result is reduced.
template <class F>
LEHMER_HOST_DEVICE Gaussian<F> square(Gaussian<F> z) {
  return {(z.re + z.im) * (z.re - z.im), (z.re + z.re) * z.im};
}

}  // namespace lehmer::kernels::ntt
