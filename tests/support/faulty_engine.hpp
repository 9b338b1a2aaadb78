// The CPU engine, posing as a transform of some length and failing where a test tells it to.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "engine/gmp/gmp_engine.hpp"

namespace lehmer {

class FaultyEngine final : public Engine {
 public:
  // Given a batch's size, the round-off to show for it. Above the limit, the result is spoilt too.
  using Fault = std::function<float(std::uint32_t count)>;

  FaultyEngine(Exponent exponent, std::uint32_t fft_length, Fault fault)
      : exact_(make_gmp_engine(exponent)), fft_length_(fft_length), fault_(std::move(fault)) {}

  [[nodiscard]] std::string_view name() const override { return "faulty"; }
  [[nodiscard]] std::uint32_t fft_length() const override { return fft_length_; }
  Reg new_reg() override { return exact_->new_reg(); }
  Multiplicand new_multiplicand() override { return exact_->new_multiplicand(); }
  void load(Reg x, const Residue& value) override { exact_->load(x, value); }
  Residue store(Reg x) override { return exact_->store(x); }
  std::uint64_t res64(Reg x, std::uint32_t shift) override { return exact_->res64(x, shift); }
  void copy(Reg x, Reg y) override { exact_->copy(x, y); }
  void prepare(Multiplicand m, Reg y) override { exact_->prepare(m, y); }
  void mul(Reg x, Multiplicand m) override { exact_->mul(x, m); }

  void square(Reg x, std::uint32_t count, Step step) override {
    exact_->square(x, count, step);
    round_off_ = {fault_(count)};
    if (!(round_off_.max <= RoundOff::default_limit)) exact_->square(x, 1, Step::plain());
  }

  RoundOff finish() override { return std::exchange(round_off_, {}); }

 private:
  std::unique_ptr<Engine> exact_;
  std::uint32_t fft_length_;
  Fault fault_;
  RoundOff round_off_;
};

}  // namespace lehmer
