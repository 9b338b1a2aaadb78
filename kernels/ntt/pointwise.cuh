// The middle of a product: the last butterflies of two lines, the products, and the way back.
//
// The lines are a = E + i O and b = E - i O, where E and O hold the even and the odd words. At a
// root y the product's are a a' - t and b b' - t, with t = (1 + y) / 4 (a - b)(a' - b'), as in
// device/real_product.cuh.
#pragma once

#include "ntt/butterfly.cuh"

namespace lehmer::kernels::ntt {

// Four points of each line, which are polynomials modulo y^4 - root^4. Their products come out
// F::square_gain times too large.
template <class F>
class Leaves {
 public:
  using Point = Gaussian<F>;
  static constexpr unsigned size = 4;

  // For a reduced value.
  LEHMER_HOST_DEVICE void use(Point root_over_gain) {
    powers_[0] = gained_twiddle(root_over_gain);
    const Point second = times(root_over_gain, powers_[0]);
    powers_[1] = gained_twiddle(second);
    powers_[2] = gained_twiddle(times(second, powers_[0]));
  }

  // Multiplies the root by the eighth root of unity.
  LEHMER_HOST_DEVICE void turn() {
    powers_[0] = gained_twiddle(times_eighth_root(without_gain(powers_[0])));
    powers_[1] = gained_twiddle(reduced(times_i(without_gain(powers_[1]))));
    powers_[2] = gained_twiddle(times_eighth_root(times_i(without_gain(powers_[2]))));
  }

  template <Direction D>
  LEHMER_HOST_DEVICE void transform() {
    butterfly<D>([&](unsigned i) { return powers_[i - 1]; }, a, b);
  }

  LEHMER_HOST_DEVICE void square_at(unsigned i) {
    const auto [of_a, of_b, of_difference] = squares(a[i], b[i]);
    finish_at(i, of_a, of_b, of_difference);
  }

  // The form in which `multiply_at` takes the points of another transform.
  static LEHMER_HOST_DEVICE Point as_factor(Point point) {
    return over<F::gain / F::square_gain>(reduced(point));
  }

  LEHMER_HOST_DEVICE void multiply_at(unsigned i, Point other_a, Point other_b) {
    const auto by = [](Point other) { return gained_twiddle(reduced(other)); };
    finish_at(i, times(a[i], by(other_a)), times(b[i], by(other_b)),
              times(reduced(a[i]) - b[i], by(other_a - other_b)));
  }

  Point a[size]{};
  Point b[size]{};

 private:
  // In bit-reversed order, y is the root times 1, -1, i and -i. The products are left conjugated,
  // as the way back takes them.
  LEHMER_HOST_DEVICE void finish_at(unsigned i, Point of_a, Point of_b, Point of_difference) {
    Point plus = of_difference;
    Point minus = times(of_difference, powers_[0]);
    if (i < 2) {
      add_sub(plus, minus);
    } else {
      add_sub_turned(plus, minus);
    }
    const Point t = over<4>(i % 2 == 0 ? plus : minus);
    a[i] = reduced(Point{of_a.re - t.re, t.im - of_a.im});
    b[i] = reduced(Point{of_b.re - t.re, t.im - of_b.im});
  }

  Twiddle<F> powers_[size - 1]{};
};

}  // namespace lehmer::kernels::ntt
