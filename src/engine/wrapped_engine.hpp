// Passes everything on to another engine, so that a derived class overrides only what it changes.
#pragma once

#include <memory>
#include <utility>

#include "engine/engine.hpp"

namespace lehmer {

class WrappedEngine : public Engine {
 public:
  explicit WrappedEngine(std::unique_ptr<Engine> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  [[nodiscard]] bool is_on_cpu() const override { return inner_->is_on_cpu(); }
  [[nodiscard]] FftLength fft_length() const override { return inner_->fft_length(); }
  [[nodiscard]] FftLength register_length() const override { return inner_->register_length(); }
  [[nodiscard]] std::uint32_t detours() const override { return inner_->detours(); }
  Reg new_reg() override { return inner_->new_reg(); }
  Multiplicand new_multiplicand() override { return inner_->new_multiplicand(); }
  void load(Reg x, const Residue& value) override { inner_->load(x, value); }
  Residue store(Reg x) override { return inner_->store(x); }
  std::uint64_t res64(Reg x, std::uint32_t shift) override { return inner_->res64(x, shift); }
  void copy(Reg x, Reg y) override { inner_->copy(x, y); }
  void square(Reg x, std::uint32_t count, Step step) override { inner_->square(x, count, step); }
  void prepare(Multiplicand m, Reg y) override { inner_->prepare(m, y); }
  void mul(Reg x, Multiplicand m) override { inner_->mul(x, m); }
  void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) override {
    inner_->mul_each(x, factors, before);
  }
  void release_reg(Reg x) override { inner_->release_reg(x); }
  void release_multiplicand(Multiplicand m) override { inner_->release_multiplicand(m); }
  Room room() override { return inner_->room(); }
  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    inner_->square_and_triple(x, bits);
  }
  void add(Reg x, Reg y) override { inner_->add(x, y); }
  void sub(Reg x, Reg y) override { inner_->sub(x, y); }
  void correlate(const Multiplicands& sums, const Multiplicands& weights,
                 const Multiplicands& series) override {
    inner_->correlate(sums, weights, series);
  }
  void unprepare(Reg x, Multiplicand m) override { inner_->unprepare(x, m); }
  void carry(const Multiplicands& sums, Reg spare) override { inner_->carry(sums, spare); }
  Health finish() override { return inner_->finish(); }

 protected:
  Engine& inner() { return *inner_; }

 private:
  std::unique_ptr<Engine> inner_;
};

}  // namespace lehmer
