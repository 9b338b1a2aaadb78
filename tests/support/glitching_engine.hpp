// The CPU engine, with results that go wrong where a test says, and no check of its own to show it.
#pragma once

#include <functional>
#include <utility>

#include "engine/gmp/gmp_engine.hpp"
#include "engine/wrapped_engine.hpp"

namespace lehmer {

class GlitchingEngine final : public WrappedEngine {
 public:
  // Gets the result of every single squaring, product, load and store. It may change it, or throw.
  using Glitch = std::function<void(Residue&)>;

  GlitchingEngine(Exponent exponent, Glitch glitch)
      : WrappedEngine(make_gmp_engine(exponent)), glitch_(std::move(glitch)) {}

  void load(Reg x, const Residue& value) override {
    WrappedEngine::load(x, value);
    spoil(x);
  }

  Residue store(Reg x) override {
    Residue value = WrappedEngine::store(x);
    glitch_(value);
    return value;
  }

  void square(Reg x, std::uint32_t count, Step step) override {
    for (; count != 0; --count) {
      WrappedEngine::square(x, 1, step);
      spoil(x);
    }
  }

  void mul(Reg x, Multiplicand m) override {
    WrappedEngine::mul(x, m);
    spoil(x);
  }

 private:
  void spoil(Reg x) { WrappedEngine::load(x, store(x)); }

  Glitch glitch_;
};

inline void flip_a_bit(Residue& value) { value = {value.exponent(), value.value() ^ 32}; }

}  // namespace lehmer
