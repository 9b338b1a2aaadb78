// Roots of unity that are known at compile time. The forward transform's are exp(-2 pi i k / n).
#pragma once

#include <numbers>
#include <utility>

#include "device/complex.cuh"
#include "device/direction.cuh"

namespace lehmer::kernels::fused {

// body(i) for i from 0 to Count - 1, with i a compile-time constant.
template <class Body, int... Index>
LEHMER_HOST_DEVICE void repeat(std::integer_sequence<int, Index...> /*all*/, const Body& body) {
  (body(std::integral_constant<int, Index>{}), ...);
}

template <int Count, class Body>
LEHMER_HOST_DEVICE void repeat(const Body& body) {
  repeat(std::make_integer_sequence<int, Count>{}, body);
}

// sin(2 pi k / n), by its series.
constexpr long double sine_of_turn(int k, int n) {
  const bool negative = 2 * (k % n) > n;
  k = negative ? n - k % n : k % n;
  const long double x = std::numbers::pi_v<long double> * (4 * k > n ? n - 2 * k : 2 * k) / n;
  long double sum = 1;
  for (int i = 30; i > 0; i -= 2) sum = 1 - sum * x * x / (i * (i + 1));
  return (negative ? -x : x) * sum;
}

constexpr long double cosine_of_turn(int k, int n) { return sine_of_turn(4 * k + n, 4 * n); }

// The K-th power of the N-th root, as whole quarter turns, which cost nothing, and a rest.
template <int K, int N, Direction D>
struct ConstantRoot {
  static constexpr int sign = D == Direction::forward ? -1 : 1;
  static constexpr int quarters = (4 + sign * (4 * K / N % 4)) % 4;
  static constexpr int rest = 4 * K % N;
  static constexpr double cosine = static_cast<double>(cosine_of_turn(rest, 4 * N));
  static constexpr double sine = static_cast<double>(sign * sine_of_turn(rest, 4 * N));
  static constexpr double tangent = static_cast<double>(sign * sine_of_turn(rest, 4 * N) / cosine);

  static LEHMER_HOST_DEVICE Complex turn_quarters(Complex z) {
    if constexpr (quarters % 2 == 1) z = {-z.im, z.re};
    return quarters >= 2 ? Complex{-z.re, -z.im} : z;
  }
};

template <int K, int N, Direction D>
LEHMER_HOST_DEVICE Complex operator*(Complex z, ConstantRoot<K, N, D> /*root*/) {
  using Root = ConstantRoot<K, N, D>;
  if constexpr (Root::rest != 0) z = z * Complex{Root::cosine, Root::sine};
  return Root::turn_quarters(z);
}

}  // namespace lehmer::kernels::fused
