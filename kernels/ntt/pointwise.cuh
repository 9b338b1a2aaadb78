// The middle of a product: the last butterflies of two lines, the products, and the way back.
//
// The lines are a = E + i O and b = E - i O, where E and O hold the even and the odd words. At a
// root y the product's are a a' - t and b b' - t, with t = (1 + y) / 4 (a - b)(a' - b'), as in
// device/real_product.cuh.
#pragma once

#include "ntt/butterfly.cuh"

namespace lehmer::kernels::ntt {

// Four points of each line, which are polynomials modulo y^4 - root^4.
template <class F>
class Leaves {
 public:
  using Point = Gaussian<F>;
  static constexpr unsigned size = 4;

  LEHMER_HOST_DEVICE explicit Leaves(Point root) {
    const Point squared = square(root);
    powers_[0] = twiddle_of(root);
    powers_[1] = twiddle_of(squared);
    powers_[2] = twiddle_of(times(squared, powers_[0]));
  }

  // Leaves the points reduced.
  template <Direction D>
  LEHMER_HOST_DEVICE void transform() {
    const auto twist = [&](unsigned i) { return powers_[i - 1]; };
    butterfly<D>(a, twist);
    butterfly<D>(b, twist);
    if constexpr (D == Direction::forward) {
      LEHMER_UNROLL
      for (unsigned i = 0; i < size; ++i) {
        a[i] = reduced(a[i]);
        b[i] = reduced(b[i]);
      }
    }
  }

  LEHMER_HOST_DEVICE void square_at(unsigned i) {
    finish_at(i, square(a[i]), square(b[i]), square(a[i] - b[i]));
  }

  LEHMER_HOST_DEVICE void multiply_at(unsigned i, Point other_a, Point other_b) {
    finish_at(i, times(a[i], twiddle_of(other_a)), times(b[i], twiddle_of(other_b)),
              times(a[i] - b[i], twiddle_of(other_a - other_b)));
  }

  Point a[size]{};
  Point b[size]{};

 private:
  // In bit-reversed order, y is the root times 1, -1, i and -i.
  LEHMER_HOST_DEVICE void finish_at(unsigned i, Point of_a, Point of_b, Point of_difference) {
    Point plus = of_difference;
    Point minus = times(of_difference, powers_[0]);
    if (i < 2) {
      add_sub(plus, minus);
    } else {
      add_sub_turned(plus, minus);
    }
    const Point fourfold = i % 2 == 0 ? plus : minus;
    const Point t{fourfold.re.times_two_to(F::bits - 2), fourfold.im.times_two_to(F::bits - 2)};
    a[i] = reduced(of_a - t);
    b[i] = reduced(of_b - t);
  }

  Twiddle<F> powers_[size - 1];
};

}  // namespace lehmer::kernels::ntt
