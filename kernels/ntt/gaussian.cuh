// The field re + i im over M31 or M61. With q = 2^bits - 1, it has roots of unity of order q + 1, a
// power of two, whose inverses are their conjugates. So they serve as the complex ones do.
#pragma once

#include <bit>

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
LEHMER_HOST_DEVICE Gaussian<F> conjugate(Gaussian<F> z) {
  return {z.re, -z.im};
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

// Multiplies by F::gain z, for a reduced z.
template <class F>
LEHMER_HOST_DEVICE Twiddle<F> gained_twiddle(Gaussian<F> z) {
  return {z.re.gained_factor(), z.im.gained_factor()};
}

LEHMER_HOST_DEVICE Twiddle<M61> gained_twiddle(Gaussian<M61> z) {
  const M61::Factor re = z.re.gained_factor();
  const M61::Factor im = z.im.gained_factor();
  return {{re.low + im.low, re.high + im.high}, im};
}

// The inverse of `gained_twiddle`. The result is from -1 to 1.
template <class F>
LEHMER_HOST_DEVICE Gaussian<F> without_gain(Twiddle<F> w) {
  return {F::without_gain(w.re), F::without_gain(w.im)};
}

LEHMER_HOST_DEVICE Gaussian<M61> without_gain(Twiddle<M61> w) {
  return {M61::without_gain({w.sum.low - w.im.low, w.sum.high - w.im.high}),
          M61::without_gain(w.im)};
}

// For a power of two. The result is reduced, but for the share 1 / Divisor of z.
template <std::uint32_t Divisor, class F>
LEHMER_HOST_DEVICE Gaussian<F> over(Gaussian<F> z) {
  if constexpr (Divisor == 1) return z;
  constexpr std::uint32_t shift = std::countr_zero(Divisor);
  return {z.re.over_two_to(shift), z.im.over_two_to(shift)};
}

template <class F>
LEHMER_HOST_DEVICE Twiddle<F> twiddle_of(Gaussian<F> z) {
  return gained_twiddle(over<F::gain>(z));
}

// The result is reduced.
template <class F>
LEHMER_HOST_DEVICE Gaussian<F> times(Gaussian<F> z, Twiddle<F> w) {
  return {dot(z.re, w.re, -z.im, w.im), dot(z.re, w.im, z.im, w.re)};
}

// The same with three products for four. They are taken limb by limb, so the sums come out as those
// of two products would, and keep their bounds.
LEHMER_HOST_DEVICE Gaussian<M61> times(Gaussian<M61> z, Twiddle<M61> w) {
  const M61::Limbs re = z.re.limbs();
  const M61::Limbs im = z.im.limbs();
  const M61::Factor difference{w.sum.low - w.im.low - w.im.low, w.sum.high - 2 * w.im.high};
  const M61::Products shared = M61::Products{}.plus({re.low - im.low, re.high - im.high}, w.im);
  return {shared.plus(re, difference).gained(), shared.plus(im, w.sum).gained()};
}

// F::square_gain times the squares of two numbers and of their difference, each reduced.
template <class F>
struct Squares {
  Gaussian<F> of_a;
  Gaussian<F> of_b;
  Gaussian<F> of_difference;
};

LEHMER_HOST_DEVICE Squares<M31> squares(Gaussian<M31> a, Gaussian<M31> b) {
  const auto square = [](Gaussian<M31> z) {
    return Gaussian<M31>{(z.re + z.im) * (z.re - z.im), (z.re + z.re) * z.im};
  };
  return {square(a), square(b), square(a - b)};
}

// With x = l + 2^30 h, 2 x x' = (h h' + 2 l l') + 2^31 (l h' + h l'). The limbs may be negative, so
// those of the difference are the differences of theirs.
LEHMER_HOST_DEVICE Squares<M61> squares(Gaussian<M61> a, Gaussian<M61> b) {
  using Limbs = M61::Limbs;
  const auto dot = [](std::int32_t x, std::int32_t v, std::int32_t y, std::int32_t w) {
    return wide_mul_add(x, v, wide_mul_add(y, w, 0));
  };
  const auto square = [&](Limbs re, Limbs im) {
    const std::uint64_t lows = dot(re.low, re.low, -im.low, im.low);
    const std::uint64_t low =
        wide_mul_add(re.high, re.high, wide_mul_add(-im.high, im.high, 2 * lows));
    const std::uint64_t cross = wide_mul_add(re.high, im.high, 2 * wide_mul_add(re.low, im.low, 0));
    return Gaussian<M61>{M61::joined<0>(low, dot(re.low, re.high, -im.low, im.high)),
                         M61::joined<1>(cross, dot(re.low, im.high, re.high, im.low))};
  };
  const auto less = [](Limbs x, Limbs y) { return Limbs{x.low - y.low, x.high - y.high}; };
  const Limbs limbs[]{a.re.limbs(), a.im.limbs(), b.re.limbs(), b.im.limbs()};
  return {square(limbs[0], limbs[1]), square(limbs[2], limbs[3]),
          square(less(limbs[0], limbs[2]), less(limbs[1], limbs[3]))};
}

}  // namespace lehmer::kernels::ntt
