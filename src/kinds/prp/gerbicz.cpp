#include "kinds/prp/gerbicz.hpp"

#include <bit>

namespace lehmer {

bool passes_gerbicz(const TestState& state, Calculator& calculator, Reg a, Reg b) {
  const Gerbicz& gerbicz = state.gerbicz.value();
  calculator.load(a, state.residue);
  calculator.square(a, (gerbicz.block - state.iteration % gerbicz.block) % gerbicz.block);
  calculator.load(b, gerbicz.product);
  calculator.multiply(a, b);
  const Residue longer_product = calculator.value(a);

  calculator.square(b, gerbicz.block);
  calculator.load(a, gerbicz.start.shifted(state.first_shift()));
  calculator.multiply(b, a);
  return !longer_product.is_zero() && calculator.value(b) == longer_product;
}

// With d_n = d^(2^n - 1): d_2n = d_n^(2^n) d_n and d_(n+1) = d_n^2 d.
Residue residue_from_product(const Residue& product, std::uint32_t block, Calculator& calculator) {
  const Reg x = calculator.new_reg();
  const Reg factor = calculator.new_reg();
  const auto square_and_multiply = [&](std::uint32_t squarings, const Residue& by) {
    calculator.load(factor, by);
    calculator.square(x, squarings);
    calculator.multiply(x, factor);
  };
  calculator.load(x, product);
  for (auto bit = std::bit_width(block) - 1; bit-- > 0;) {
    square_and_multiply(block >> (bit + 1), calculator.value(x));
    if ((block >> bit & 1) != 0) square_and_multiply(1, product);
  }
  return {product.exponent(), 3 * calculator.value(x).value()};
}

TestState restored(const PrpllPrpSave& save, const Workbench& bench) {
  TestState state = TestState::prp_start(save.product.exponent(), 0);
  calculate(bench, [&](Calculator& calculator) {
    state.residue = residue_from_product(save.product, save.block, calculator);
  });
  if (state.res64() != save.res64) throw DamagedCheckpoint("it fails the Gerbicz check");
  state.iteration = save.iteration;
  state.seconds = save.seconds;
  state.errors.gerbicz = save.failed_checks;
  Gerbicz& gerbicz = state.gerbicz.value();
  gerbicz.product = save.product;
  gerbicz.block = save.block;
  gerbicz.interval = gerbicz.longest_interval();
  gerbicz.checked = save.iteration;
  return state;
}

}  // namespace lehmer
