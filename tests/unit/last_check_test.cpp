// Where a long Lucas-Lehmer test takes its last Jacobi check.
#include "support/driver_fixture.hpp"

namespace lehmer::last_check_test {
namespace {

// One step stands for a whole batch, which the Jacobi symbol does not show.
class Hasty final : public WrappedEngine {
 public:
  Hasty(Exponent p, bool is_gpu, std::function<void(Residue&)> after_batch)
      : WrappedEngine(make_gmp_engine(p)), is_gpu_(is_gpu), after_batch_(std::move(after_batch)) {}

  [[nodiscard]] bool is_on_cpu() const override { return !is_gpu_; }

  void square(Reg x, std::uint32_t count, Step step) override {
    WrappedEngine::square(x, 1, step);
    const Residue value = store(x);
    const Exponent p = value.exponent();
    const std::uint32_t shift = step.lucas_lehmer_shift.value();
    Residue moved = value.shifted(shift_after(p, shift, count) + p - shift_after(p, shift, 1));
    after_batch_(moved);
    load(x, moved);
  }

 private:
  bool is_gpu_;
  std::function<void(Residue&)> after_batch_;
};

struct LastCheck : testing::Test, QuietHost {
  static constexpr Exponent p = 1'000'003;
  static constexpr std::uint32_t last = p - 2;
  static constexpr std::uint32_t early = last - last / 20;

  std::unique_ptr<Engine> make_engine(std::uint32_t /*min_fft_length*/) override {
    return std::make_unique<Hasty>(p, is_gpu, std::ref(after_batch));
  }
  void on_verified(std::uint32_t iteration, double /*seconds*/) override {
    verified.push_back(iteration);
  }

  ErrorCounts run_from(std::uint32_t iteration) {
    verified.clear();
    TestState start = true_state(p, 25);
    start.iteration = iteration;
    const auto [state, is_result] = run_lucas_lehmer(start, settings, *this);
    EXPECT_TRUE(is_result);
    return state->errors;
  }

  bool is_gpu = true;
  TestSettings settings;
  std::function<void(Residue&)> after_batch = [](Residue&) {};
  Numbers verified;
};

TEST_F(LastCheck, RunsBesideTheLastIterations) {
  run_from(early - 100);
  EXPECT_EQ(verified, (Numbers{early - 100, early}));
  run_from(early + 100);
  EXPECT_EQ(verified, Numbers{early + 100});
}

TEST_F(LastCheck, IsOfTheLastResidueOnTheCpuAndWhenParanoid) {
  is_gpu = false;
  run_from(last - 100);
  EXPECT_EQ(verified, (Numbers{last - 100, last}));
  is_gpu = settings.paranoid = true;
  run_from(last - 100);
  EXPECT_EQ(verified, (Numbers{last - 100, last}));
}

TEST_F(LastCheck, HoldsUpTheResultAndAfterAFailureIsOfTheLastResidue) {
  bool is_first = true;
  after_batch = [&](Residue& value) {
    if (!std::exchange(is_first, false)) return;
    const std::uint32_t shift = shift_after(p, true_state(p, 25).shift, 1);
    value = spoilt_for_jacobi({.residue = value, .shift = shift, .kind = &ll_kind}).residue;
  };
  EXPECT_EQ(run_from(early - 1), ErrorCounts{.jacobi = 1});
  EXPECT_EQ(verified, (Numbers{early - 1, last}));
}

}  // namespace
}  // namespace lehmer::last_check_test
