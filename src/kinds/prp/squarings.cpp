#include "kinds/prp/squarings.hpp"

#include <algorithm>
#include <utility>

namespace lehmer {

Residue squared(Residue x, std::uint32_t count, const Workbench& bench) {
  calculate(bench, [&](Calculator& calculator) {
    const Reg reg = calculator.new_reg();
    calculator.load(reg, x);
    calculator.square(reg, count);
    x = calculator.value(reg);
  });
  return x;
}

Residue last_but_one(const TestState& finished, std::vector<TestState> stored,
                     const Workbench& bench) {
  stored.push_back(finished.restarted());
  std::ranges::sort(stored, std::greater{}, &TestState::iteration);
  for (const TestState& state : stored) {
    if (state.iteration >= finished.iteration) continue;
    Residue x = squared(state.unshifted(), finished.iteration - 1 - state.iteration, bench);
    if (Residue(x.exponent(), x.value() * x.value()) == finished.unshifted()) return x;
  }
  throw ArithmeticError("the last squarings of the test give another residue the second time");
}

}  // namespace lehmer
