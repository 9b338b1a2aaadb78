// A batch that a tight length rounds wrongly, and how that is told from a fault of the hardware.
#include <cmath>

#include "engine/detouring_engine.hpp"
#include "support/driver_fixture.hpp"

namespace lehmer::detour_test {
namespace {

// Spoils a batch that starts from one residue, or if it is broken every batch.
class Tight final : public WrappedEngine {
 public:
  using Spoil = std::function<Health(Residue&)>;

  Tight(Residue weak_spot, Spoil spoil, bool is_broken = false)
      : WrappedEngine(make_gmp_engine(weak_spot.exponent())),
        weak_spot_(std::move(weak_spot)),
        spoil_(std::move(spoil)),
        is_broken_(is_broken) {}

  void square(Reg x, std::uint32_t count, Step step) override {
    const bool is_weak = is_broken_ || store(x) == weak_spot_;
    WrappedEngine::square(x, count, step);
    if (!is_weak) return;
    Residue value = store(x);
    health_ = spoil_(value);
    load(x, value);
  }

  Health finish() override { return std::exchange(health_, {}); }

 private:
  Residue weak_spot_;
  Spoil spoil_;
  bool is_broken_;
  Health health_;
};

Health off_by(Residue& value, int error, Health health = {0.3F, "a product"}) {
  value = {value.exponent(), value.value() + error};
  return health;
}

struct Detours : Driver {
  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override {
    lengths.push_back(min_fft_length);
    if (lengths.size() > 1) return make_gmp_engine(p);
    return make_detouring_engine(
        std::make_unique<Tight>(true_state(p, 150).residue, spoil, is_broken),
        settings.round_off_limit, [this] {
          ++longer_engines;
          return make_longer();
        });
  }
  void on_start(const TestState& /*state*/, const Engine& /*engine*/) override {}

  ErrorCounts errors() {
    lengths = rollbacks = {};
    const auto [state, is_result] = run();
    EXPECT_TRUE(is_result && is_true(*state));
    EXPECT_EQ(wrong_saves, 0);
    return state->errors;
  }

  Tight::Spoil spoil = [](Residue& value) { return off_by(value, 1); };
  std::function<std::unique_ptr<Engine>()> make_longer = [this] { return make_gmp_engine(p); };
  bool is_broken = false;
  int longer_engines = 0;
};

TEST_F(Detours, ABatchThatFailsAlikeTwiceIsDoneAtALongerLengthAndIsNoHardwareError) {
  for (const Health health : {Health{0.3F, "a product"}, Health{0.45F}}) {
    spoil = [=](Residue& value) { return off_by(value, 1, health); };
    EXPECT_EQ(errors(), (ErrorCounts{.round_off = 1, .repeatable = 1}));
    EXPECT_EQ(rollbacks, Numbers{});
    EXPECT_EQ(lengths, Numbers{0}) << "the test comes back to its engine";
  }
  EXPECT_EQ(longer_engines, 2);
}

TEST_F(Detours, AnyOtherFailureIsTheHardwares) {
  int tries = 0;
  const std::vector<std::pair<Tight::Spoil, ErrorCounts>> cases{
      {[&](Residue& value) { return ++tries == 1 ? off_by(value, 1) : Health{}; }, {.checksum = 1}},
      {[&](Residue& value) { return off_by(value, ++tries); }, {.checksum = 1}},
      {[&](Residue&) { return Health{++tries == 1 ? 0.45F : 0.5F}; }, {.round_off = 1}},
      {[&](Residue&) { return Health{INFINITY}; }, {.invalid = 1}}};
  for (const auto& [its_spoil, counts] : cases) {
    tries = 0;
    spoil = its_spoil;
    EXPECT_EQ(errors(), counts);
    EXPECT_EQ(rollbacks, Numbers{0});
  }
  EXPECT_EQ(longer_engines, 0);
}

TEST_F(Detours, AnEngineThatFailsEveryProductGetsNone) {
  is_broken = true;
  EXPECT_EQ(errors(), ErrorCounts{.checksum = 1});
}

TEST_F(Detours, FollowALowerRoundOffLimit) {
  settings.round_off_limit = 0.35F;
  spoil = [](Residue&) { return Health{0.36F}; };
  EXPECT_EQ(errors(), (ErrorCounts{.round_off = 1, .repeatable = 1}));
}

TEST_F(Detours, HideNoFaultOfTheSecondRun) {
  int tries = 0;
  spoil = [&](Residue& value) { return ++tries == 1 ? Health{0.42F} : off_by(value, 1); };
  const auto tight = make_engine(0);
  const Reg x = tight->new_reg();
  tight->load(x, true_state(p, 150).residue);
  tight->square(x, 1, Step::plain());
  EXPECT_FALSE(tight->finish().is_sound(0.45F));
}

TEST_F(Detours, WithoutASoundLongerEngineTheTestGoesBack) {
  make_longer = [] { return nullptr; };
  EXPECT_EQ(errors(), ErrorCounts{.checksum = 1});
  make_longer = [this] { return std::make_unique<Tight>(true_state(p, 150).residue, spoil); };
  EXPECT_EQ(errors(), ErrorCounts{.checksum = 1});
}

TEST_F(Detours, AreFewAndHideNoEarlierFailure) {
  const Residue weak_spot = true_state(p, 150).residue;
  const auto tight = make_engine(0);
  const Reg x = tight->new_reg();
  const auto square_from = [&](const Residue& start) {
    tight->load(x, start);
    tight->square(x, 1, Step::plain());
  };
  for (const bool is_allowed : {true, true, false}) {
    square_from(weak_spot);
    square_from(Residue(p, 3));
    EXPECT_EQ(tight->finish().is_sound(), is_allowed);
  }
  EXPECT_EQ(tight->detours(), 2U);
  EXPECT_TRUE(tight->finish().is_sound());
}

}  // namespace
}  // namespace lehmer::detour_test
