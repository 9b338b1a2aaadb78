// Stage 2 by polynomial evaluation (Montgomery and Kruppa, ANTS VIII, 2008), in a form that needs
// no inverse. With J the n numbers below D / 2 that are coprime to D, let
//
//   F(X) = the product over J of (x^j X - (x^(2j) + 1) + x^j / X) = the sum of f_|i| X^i.
//
// F(x^(mD)) is a multiple of x^(mD - j) - 1 and of x^(mD + j) - 1 for every j. With r = x^(D/2),
// h_i = f_i r^(n^2 - i^2) and g_k = r^(k^2), it is the sum of h_|i| g_(m+i), but for a power of r.
#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "kinds/pm1/planning.hpp"
#include "kinds/pm1/state.hpp"

namespace lehmer {

// Operations throw Fault or DamagedMemory. The exact check covers every product and sum.
class Stage2 {
 public:
  // Is called between operations, and may throw.
  using Pause = std::function<void()>;

  // The engine has headroom for the shape's terms. `state` must outlive this.
  Stage2(Engine& engine, const TestState& state, const Stage2Shape& shape, float round_off_limit,
         const Pause& pause);

  [[nodiscard]] const Pm1Place& place() const { return place_; }

  // By about `most` squarings' worth, or to the end. Returns that cost.
  double advance(std::uint32_t most);

  [[nodiscard]] TestState state();

 private:
  Multiplicand take();
  Multiplicands take(std::size_t count);
  Multiplicand prepared(Reg value);
  void set_to_power(Reg to, Reg base, const mpz_class& power);
  Multiplicands factors_product(std::size_t degree, std::uint32_t& j, Multiplicand zero,
                                const Pause& pause);
  Multiplicands multiply(Multiplicands a, const Multiplicands& b, Multiplicand zero);
  void scale_weights(const Pause& pause);
  void extend_series(std::size_t count);
  void correlate_batch();

  Engine& engine_;
  const Residue& x_;
  Stage2Shape shape_;
  float round_off_limit_;
  Pm1Place place_;

  // The next point to take in, and the last.
  std::int64_t m_ = 0;
  std::int64_t last_m_ = 0;
  double cost_per_point_ = 0;

  Reg product_ = engine_.new_reg();
  Reg r_ = engine_.new_reg();
  Reg g_ = engine_.new_reg();  // g_k
  Reg d_ = engine_.new_reg();  // r^(2 k + 1)
  Reg spare_ = engine_.new_reg();
  Multiplicand stride_ = engine_.new_multiplicand();  // x^2 for the polynomial, and then r^2

  Multiplicands weights_;
  Multiplicands sums_;    // that have yet to be taken in, the next one last
  Multiplicands series_;  // up to g_(k - 1)
  Multiplicands free_;
};

}  // namespace lehmer
