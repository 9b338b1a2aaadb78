// Stage 1: x = 3^E, with E = 2 p lcm(1, ..., B1).
#pragma once

#include "engine/engine.hpp"
#include "kinds/pm1/state.hpp"

namespace lehmer {

// Operations throw Fault or DamagedMemory. The exact check covers the products, and this class
// the bits that it feeds them.
class Stage1 {
 public:
  Stage1(Engine& engine, const TestState& state, float round_off_limit);

  [[nodiscard]] const Pm1Place& place() const { return place_; }

  // By about `most` squarings, or to the end. Returns their number, maybe before they are done.
  double advance(std::uint32_t most);

  // Waits for them. `state` does so too.
  void check();

  [[nodiscard]] TestState state();

 private:
  void feed_bits(std::uint64_t count);
  double extend(Bound to);

  Engine& engine_;
  Exponent exponent_;
  float round_off_limit_;
  Pm1Place place_;
  Reg x_ = engine_.new_reg();

  mpz_class power_;  // E for the first B1
  Fingerprint of_power_;
  std::uint64_t bits_ = 0;
  Fingerprint fed_;  // of the number that the bits so far spell
};

// x <- x^power, for power >= 1. It takes `spare` for the base.
void raise_to(Engine& engine, Reg x, const mpz_class& power, Multiplicand spare);

}  // namespace lehmer
