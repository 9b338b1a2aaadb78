// Butterflies of 2, 4 and 8 points, in registers.
//
// Forward, one takes a polynomial modulo y^Size - t^Size to its values at t w^k, where w is a root
// of unity: a twist by the powers of t, and then a DFT. The way back works on conjugates. It then
// takes the same two steps in the other order, and gives Size times the polynomial.
#pragma once

#include <type_traits>

#include "device/direction.cuh"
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

template <class F, unsigned Size>
LEHMER_HOST_DEVICE void add_sub_each(F (&a)[Size], F (&b)[Size]) {
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) {
    const F sum = centred_sum(a[i], b[i]);
    b[i] = a[i] - b[i];
    a[i] = sum;
  }
}

// (a, b) <- (a + i b, a - i b)
template <class F>
LEHMER_HOST_DEVICE void add_sub_turned(Gaussian<F>& a, Gaussian<F>& b) {
  const Gaussian<F> sum{a.re - b.im, a.im + b.re};
  b = {a.re + b.im, a.im - b.re};
  a = sum;
}

constexpr LEHMER_HOST_DEVICE unsigned bit_reversed(unsigned i, unsigned size) {
  return ((i & 1) << 2 | (i & 2) | i >> 2) * size / 8;
}

// The value at t w^k belongs to child bit_reversed(k) of a node. This goes between the two orders.
template <unsigned Size, class Point>
LEHMER_HOST_DEVICE void reorder(Point (&x)[Size]) {
  LEHMER_UNROLL
  for (unsigned i = 0; i < Size; ++i) {
    if (const unsigned j = bit_reversed(i, Size); i < j) {
      const Point other = x[j];
      x[j] = x[i];
      x[i] = other;
    }
  }
}

// Takes reduced values. The results are from -3 to 3.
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
  reorder(x);
}

// Of every `Size` neighbouring points, in one or more lines.
template <unsigned Size, class... Point>
LEHMER_HOST_DEVICE void dft_of_each(Point (&... lines)[8]) {
  const auto of_line = [](auto& line) {
    LEHMER_UNROLL
    for (unsigned first = 0; first < 8; first += Size) {
      std::remove_cvref_t<decltype(*line)> x[Size];
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) x[i] = line[first + i];
      dft(x);
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) line[first + i] = x[i];
    }
  };
  (of_line(lines), ...);
}

template <unsigned Size, class Point>
LEHMER_HOST_DEVICE void reduce(Point (&x)[Size]) {
  LEHMER_UNROLL
  for (Point& each : x) each = reduced(each);
}

// Point i of each line is multiplied by power(i), and reduced. Power 0 is 1.
template <class Power, unsigned Size, class... Point>
LEHMER_HOST_DEVICE void twist(const Power& power, Point (&... lines)[Size]) {
  ((lines[0] = reduced(lines[0])), ...);
  LEHMER_UNROLL
  for (unsigned i = 1; i < Size; ++i) {
    const auto factor = power(i);
    ((lines[i] = times(lines[i], factor)), ...);
  }
}

// With the values in the order of the children. The inverse takes reduced values, and gives them.
template <Direction D, class Power, unsigned Size, class... Point>
LEHMER_HOST_DEVICE void butterfly(const Power& power, Point (&... lines)[Size]) {
  if constexpr (D == Direction::inverse) ((reorder(lines), dft(lines)), ...);
  twist(power, lines...);
  if constexpr (D == Direction::forward) ((dft(lines), reorder(lines)), ...);
}

}  // namespace lehmer::kernels::ntt
