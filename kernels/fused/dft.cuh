// Small DFTs in registers: x[k] <- sum over i of x[i] (w r^k)^i, with r a root of unity.
//
// The twist w is the twiddle factor that a larger transform puts in front of the stage. Folding it
// into the butterflies makes it nearly free, and takes only a few of its powers from memory.
#pragma once

#include "fused/constant_roots.cuh"
#include "fused/shape.hpp"

namespace lehmer::kernels::fused {

// The powers of w that Radix::exponent names.
template <Radix R>
struct Twist {
  static constexpr int powers = R.powers();
  Complex power[powers];

  template <class Root>
  [[nodiscard]] LEHMER_HOST_DEVICE Complex times(int index, Root root) const {
    return power[index] * root;
  }
};

// w = 1
struct NoTwist {
  template <class Root>
  [[nodiscard]] LEHMER_HOST_DEVICE Root times(int /*index*/, Root root) const {
    return root;
  }
};

// (a, b) <- (a + w b, a - w b), in six operations.
LEHMER_HOST_DEVICE void add_sub(Complex& a, Complex& b, Complex w) {
  const Complex sum = mul_add(b, w, a);
  b = {fma(2.0, a.re, -sum.re), fma(2.0, a.im, -sum.im)};
  a = sum;
}

LEHMER_HOST_DEVICE Complex scale_add(double factor, Complex a, Complex b) {
  return {fma(factor, a.re, b.re), fma(factor, a.im, b.im)};
}

template <int K, int N, Direction D>
LEHMER_HOST_DEVICE void add_sub(Complex& a, Complex& b, ConstantRoot<K, N, D> /*w*/) {
  using Root = ConstantRoot<K, N, D>;
  const Complex turned = Root::turn_quarters(b);
  if constexpr (Root::rest == 0) {
    b = a - turned;
    a = a + turned;
  } else {
    const Complex unscaled = scale_add(Root::tangent, {-turned.im, turned.re}, turned);
    b = scale_add(-Root::cosine, unscaled, a);
    a = scale_add(Root::cosine, unscaled, a);
  }
}

// How x[S] + x[P - S] and x[S] - x[P - S] enter output Q of a DFT of odd length P. The sines are
// relative to that of S = 1, so that the last multiplication joins an addition.
template <int P, int Q, int S>
struct OddTerm {
  static constexpr double cosine = static_cast<double>(cosine_of_turn(Q * S, P));
  static constexpr double first_sine = static_cast<double>(sine_of_turn(Q, P));
  static constexpr double sine = static_cast<double>(sine_of_turn(Q * S, P) / first_sine);
};

// The DFT of x[s] twiddle(s), for a prime P.
template <Direction D, int P, class Twiddle>
LEHMER_HOST_DEVICE void prime_dft(Complex (&x)[P], const Twiddle& twiddle) {
  if constexpr (P == 2) {
    add_sub(x[0], x[1], twiddle(std::integral_constant<int, 1>{}));
  } else {
    Complex sum[P / 2];
    Complex difference[P / 2];
    const Complex first = x[0];
    repeat<P / 2>([&](auto i) {
      constexpr int s = decltype(i)::value + 1;
      sum[i] = x[s] * twiddle(std::integral_constant<int, s>{});
      difference[i] = x[P - s];
      add_sub(sum[i], difference[i], twiddle(std::integral_constant<int, P - s>{}));
      x[0] = x[0] + sum[i];
    });
    repeat<P / 2>([&](auto j) {
      constexpr int q = decltype(j)::value + 1;
      Complex even = first;
      Complex odd = difference[0];
      repeat<P / 2>([&](auto i) {
        using Term = OddTerm<P, q, decltype(i)::value + 1>;
        even = scale_add(Term::cosine, sum[i], even);
        if (i > 0) odd = scale_add(Term::sine, difference[i], odd);
      });
      odd = odd * ConstantRoot<1, 4, D>{};
      x[q] = scale_add(OddTerm<P, q, 1>::first_sine, odd, even);
      x[P - q] = scale_add(-OddTerm<P, q, 1>::first_sine, odd, even);
    });
  }
}

// Before each layer, x[g Done + j] is output j of the DFT of the inputs that are g mod size / Done.
template <Radix R, Direction D, int Done = 1, int FirstPower = 0, class AnyTwist>
LEHMER_HOST_DEVICE void dft(Complex (&x)[R.size], const AnyTwist& twist) {
  if constexpr (Done < R.size) {
    constexpr int prime = R.prime_after(Done);
    constexpr int groups = R.size / (Done * prime);
    Complex next[R.size];
    repeat<Done>([&](auto j) {
      LEHMER_UNROLL
      for (int g = 0; g < groups; ++g) {
        Complex y[prime];
        LEHMER_UNROLL
        for (int s = 0; s < prime; ++s) y[s] = x[(g + s * groups) * Done + j];
        prime_dft<D>(y, [&](auto s) {
          using Root = ConstantRoot<decltype(j)::value* decltype(s)::value, Done * prime, D>;
          return twist.times(FirstPower + s - 1, Root{});
        });
        LEHMER_UNROLL
        for (int q = 0; q < prime; ++q) next[(g * prime + q) * Done + j] = y[q];
      }
    });
    dft<R, D, Done * prime, FirstPower + prime - 1>(next, twist);
    LEHMER_UNROLL
    for (int i = 0; i < R.size; ++i) x[i] = next[i];
  }
}

}  // namespace lehmer::kernels::fused
