// An engine under a Supervisor.
#include <utility>

#include "engine/supervisor.hpp"

namespace lehmer {
namespace {

class SupervisedEngine final : public Engine {
 public:
  SupervisedEngine(EngineMaker make, const Supervision& supervision)
      : engine_(std::move(make), supervision) {
    // The host converts a residue word by word, and a stop must leave it the time to save one.
    constexpr double words_per_second = 10e6;
    engine_.patience.seconds_after_stop += fft_length().value_or(0) / words_per_second;
    if (is_on_cpu()) engine_.patience = Supervisor::endless;
  }

  [[nodiscard]] std::string_view name() const override { return engine_->name(); }
  [[nodiscard]] bool is_on_cpu() const override { return engine_->is_on_cpu(); }
  [[nodiscard]] FftLength fft_length() const override { return engine_->fft_length(); }
  [[nodiscard]] FftLength register_length() const override { return engine_->register_length(); }
  Reg new_reg() override { return engine_.call(&Engine::new_reg); }
  Multiplicand new_multiplicand() override { return engine_.call(&Engine::new_multiplicand); }
  void load(Reg x, const Residue& value) override { engine_.call(&Engine::load, x, value); }
  Residue store(Reg x) override { return engine_.call(&Engine::store, x); }
  std::uint64_t res64(Reg x, std::uint32_t shift) override {
    return engine_.call(&Engine::res64, x, shift);
  }
  void copy(Reg x, Reg y) override { engine_.call(&Engine::copy, x, y); }
  void square(Reg x, std::uint32_t count, Step step) override {
    engine_.call(&Engine::square, x, count, step);
  }
  void prepare(Multiplicand m, Reg y) override { engine_.call(&Engine::prepare, m, y); }
  void mul(Reg x, Multiplicand m) override { engine_.call(&Engine::mul, x, m); }
  void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) override {
    engine_.call(&Engine::mul_each, x, factors, before);
  }
  void release_reg(Reg x) override { engine_.call(&Engine::release_reg, x); }
  void release_multiplicand(Multiplicand m) override {
    engine_.call(&Engine::release_multiplicand, m);
  }
  Room room() override { return engine_.call(&Engine::room); }
  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    engine_.call(&Engine::square_and_triple, x, bits);
  }
  void add(Reg x, Reg y) override { engine_.call(&Engine::add, x, y); }
  void sub(Reg x, Reg y) override { engine_.call(&Engine::sub, x, y); }
  void correlate(const Multiplicands& sums, const Multiplicands& weights,
                 const Multiplicands& series) override {
    engine_.call(&Engine::correlate, sums, weights, series);
  }
  void unprepare(Reg x, Multiplicand m) override { engine_.call(&Engine::unprepare, x, m); }
  void carry(const Multiplicands& sums, Reg spare) override {
    engine_.call(&Engine::carry, sums, spare);
  }
  Health finish() override { return engine_.call(&Engine::finish); }

 private:
  Supervised<Engine> engine_;
};

}  // namespace

std::unique_ptr<Engine> make_supervised_engine(EngineMaker make, const Supervision& supervision) {
  return std::make_unique<SupervisedEngine>(std::move(make), supervision);
}

}  // namespace lehmer
