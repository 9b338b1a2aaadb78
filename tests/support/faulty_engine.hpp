// The CPU engine, posing as a transform of some length and failing where a test tells it to.
#pragma once

#include <array>
#include <functional>
#include <utility>

#include "engine/gmp/gmp_engine.hpp"
#include "engine/wrapped_engine.hpp"

namespace lehmer {

class FaultyEngine final : public WrappedEngine {
 public:
  // Gets the residue after each step, with its iteration. It may change that, or throw.
  using Fault = std::function<Health(std::uint32_t iteration, Residue& residue)>;

  FaultyEngine(Exponent exponent, std::uint32_t fft_length, Fault fault)
      : WrappedEngine(make_gmp_engine(exponent)),
        fft_length_(fft_length),
        fault_(std::move(fault)) {}

  [[nodiscard]] FftLength fft_length() const override { return fft_length_; }
  [[nodiscard]] FftLength register_length() const override { return fft_length_; }

  void start_at(std::uint32_t iteration) { iterations_.fill(iteration); }

  void square(Reg x, std::uint32_t count, Step step) override {
    for (std::uint32_t shift = step.lucas_lehmer_shift.value(); count-- > 0;) {
      WrappedEngine::square(x, 1, Step::lucas_lehmer(shift));
      Residue residue = store(x);
      shift = shift_after(residue.exponent(), shift, 1);
      const Health health = fault_(++iterations_.at(static_cast<std::size_t>(x)), residue);
      if (health_.is_sound()) health_ = health;
      load(x, residue);
    }
  }

  Health finish() override { return std::exchange(health_, {}); }

 private:
  std::uint32_t fft_length_;
  Fault fault_;
  Health health_;
  std::array<std::uint32_t, 2> iterations_{};  // of each register
};

}  // namespace lehmer
