// P-1 on each GPU engine, with a flipped bit in device memory. FLIPS in the environment sets how
// many runs there are.
#include <random>

#include "engine/engine_fixture.hpp"
#include "engine/wrapped_engine.hpp"
#include "faults/device_memory.hpp"
#include "support/pm1_run.hpp"

namespace lehmer {
namespace {

// Strikes before one of the operations that read what earlier ones have left.
class FlippingEngine final : public WrappedEngine {
 public:
  FlippingEngine(std::unique_ptr<Engine> inner, std::function<void(Engine&)> before)
      : WrappedEngine(std::move(inner)), before_(std::move(before)) {}

  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    before_(*this);
    WrappedEngine::square_and_triple(x, bits);
  }
  void mul(Reg x, Multiplicand m) override {
    before_(*this);
    WrappedEngine::mul(x, m);
  }
  void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) override {
    before_(*this);
    WrappedEngine::mul_each(x, factors, before);
  }
  void carry(const Multiplicands& sums, Reg spare) override {
    before_(*this);
    WrappedEngine::carry(sums, spare);
  }

 private:
  std::function<void(Engine&)> before_;
};

using Pm1Faults = EngineFixture;

// The factor is 2 k p + 1 with k = 17 61, so it needs both stages.
TEST_P(Pm1Faults, LoseNoFactor) {
  constexpr Exponent p = 31327;
  std::mt19937 random(5);
  std::uint32_t operations = 0;
  std::uint32_t struck = ~0U;
  const auto strike = [&](Engine& /*engine*/) {
    if (operations++ != struck) return;
    auto all = faults::allocations();
    std::erase_if(all, [](faults::Allocation each) { return each.size_bytes() < p / 8; });
    const faults::Allocation words = all.at(random() % all.size());
    faults::damage_later({words.subspan(random() % words.size(), 1), ~0U, 1U << random() % 32}, 0,
                         0);
    faults::wait_for_damage();
  };
  const auto run = [&] {
    Pm1Run pm1([&] { return std::make_unique<FlippingEngine>(make(p, 2048), strike); });
    pm1.settings.checkpoint_interval = 40;
    pm1.memory_gb = 0.002;
    operations = 0;
    const TestState end = pm1.run(pm1_start(p), {{17, 120}});
    EXPECT_EQ(factors_suffix(pm1_part(end).factors()), "/64972199") << "struck at " << struck;
    EXPECT_EQ(pm1.rollbacks == 0, end.errors == ErrorCounts{});
    return pm1.rollbacks;
  };
  EXPECT_EQ(run(), 0);
  const std::uint32_t of_a_run = operations;
  const char* const setting = std::getenv("FLIPS");
  const int wanted = setting != nullptr ? parse_number<int>(setting).value() : 1;
  int flips = 0;
  int caught = 0;
  for (; flips < wanted || (caught == 0 && flips < 50); ++flips) {
    struck = random() % (of_a_run * 7 / 8);
    caught += run() != 0 ? 1 : 0;
  }
  std::cout << flips << " flips, of which " << caught << " were caught\n";
  EXPECT_GT(caught, 0);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Pm1Faults, testing::ValuesIn(gpu_engine_kinds), EngineFixture::name);

}  // namespace
}  // namespace lehmer
