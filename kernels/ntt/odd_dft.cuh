// DFTs of 3, 7 and 9 points, in registers. 63 divides q - 1 for both moduli q, so the roots need no
// imaginary part. `odd_dft` takes reduced values and gives them, in natural order.
#pragma once

#include <cstdint>

#include "device/portable.cuh"

namespace lehmer::kernels::ntt {

template <class F>
constexpr F power(F base, std::uint64_t exponent) {
  F result = F::of(1);
  for (; exponent != 0; exponent /= 2, base = base * base) {
    if (exponent % 2 == 1) result = result * base;
  }
  return result;
}

// The constants of these DFTs. 37 is a primitive root of M61, and 7 one of M31.
template <class F>
struct OddRoots {
  static constexpr F of_order(unsigned order, unsigned exponent) {
    return power(F::of(F::bits == 61 ? 37 : 7), (F::modulus - 1) / order * (exponent % order));
  }

  // (w^k + sign w^-k) / 2, with w the seventh root.
  static constexpr F half_sum(unsigned k, int sign) {
    return (of_order(7, k) + of_order(7, 6 * k) * F::of(sign).factor()) *
           F::of(std::int64_t{1} << (F::bits - 1)).factor();
  }
};

// Leaves `a` reduced, and the others from -2 to 2.
template <class F>
LEHMER_HOST_DEVICE void loose_dft_3(F& a, F& b, F& c) {
  constexpr auto root = OddRoots<F>::of_order(3, 1).factor();
  const F turned = (b - c) * root;  // and root^2 = -1 - root
  const F sum = a + b + c;
  const F first = a - c + turned;
  c = a - b - turned;
  b = first;
  a = sum.reduced();
}

template <class F>
LEHMER_HOST_DEVICE void dft_3(F& a, F& b, F& c) {
  loose_dft_3(a, b, c);
  b = b.reduced();
  c = c.reduced();
}

// That of a, b w^Power and c w^(2 Power), with w the ninth root. Its values add up to 3 a. Only `a`
// must be reduced.
template <unsigned Power, class F>
LEHMER_HOST_DEVICE void twisted_dft_3(F& a, F& b, F& c) {
  using Roots = OddRoots<F>;
  constexpr typename F::Factor w[4]{
      Roots::of_order(9, Power + 3).factor(), Roots::of_order(9, 2 * Power + 6).factor(),
      Roots::of_order(9, Power + 6).factor(), Roots::of_order(9, 2 * Power + 3).factor()};
  const F first = dot(b, w[0], c, w[1]);
  const F second = dot(b, w[2], c, w[3]);
  b = (a + first).reduced();
  c = (a + second).reduced();
  a = (a - first - second).reduced();
}

template <class F>
LEHMER_HOST_DEVICE void odd_dft(F (&x)[3]) {
  dft_3(x[0], x[1], x[2]);
}

template <class F>
LEHMER_HOST_DEVICE void odd_dft(F (&x)[9]) {
  dft_3(x[0], x[3], x[6]);
  loose_dft_3(x[1], x[4], x[7]);
  loose_dft_3(x[2], x[5], x[8]);
  const F y[9]{x[0], x[3], x[6], x[1], x[4], x[7], x[2], x[5], x[8]};
  LEHMER_UNROLL
  for (unsigned i = 0; i < 9; ++i) x[i] = y[i];
  dft_3(x[0], x[3], x[6]);
  twisted_dft_3<1>(x[1], x[4], x[7]);
  twisted_dft_3<2>(x[2], x[5], x[8]);
}

// u[k] <- `more` and the sum of u[j] c(2^(j + k)), where c is half_sum and u is from -1 to 1. The
// three c add up to the same for each k, which saves two products of nine. The results are from -1
// to 1, plus `more`.
template <int Sign, class F, class... More>
LEHMER_HOST_DEVICE void correlate_3(F (&u)[3], More... more) {
  using Roots = OddRoots<F>;
  constexpr
      typename F::Factor c[3]{Roots::half_sum(1, Sign).factor(), Roots::half_sum(2, Sign).factor(),
                              Roots::half_sum(4, Sign).factor()};
  constexpr auto minus_total =
      (-(Roots::half_sum(1, Sign) + Roots::half_sum(2, Sign) + Roots::half_sum(4, Sign))).factor();
  const F first = u[0] - u[2];
  const F second = u[1] - u[2];
  const F common = ((u[2] * minus_total) - ... - more);
  u[0] = dot(first, c[0], second, c[1]) - common;
  u[1] = dot(first, c[1], second, c[2]) - common;
  u[2] = dot(first, c[2], second, c[0]) - common;
}

// The powers of 2 and their negatives are all the indices but 0 (Rader, Proc. IEEE 56, 1968).
template <class F>
LEHMER_HOST_DEVICE void odd_dft(F (&x)[7]) {
  F even[3];
  F odd[3];
  LEHMER_UNROLL
  for (unsigned j = 0; j < 3; ++j) {
    even[j] = centred_sum(x[1 << j], x[7 - (1 << j)]);
    odd[j] = x[1 << j] - x[7 - (1 << j)];
  }
  const F first = x[0];
  x[0] = ((even[0] + even[1] + even[2]).reduced() + first).reduced();
  correlate_3<1>(even, first);
  correlate_3<-1>(odd);
  LEHMER_UNROLL
  for (unsigned k = 0; k < 3; ++k) {
    x[1 << k] = (even[k] + odd[k]).reduced();
    x[7 - (1 << k)] = (even[k] - odd[k]).reduced();
  }
}

}  // namespace lehmer::kernels::ntt
