// The library's arithmetic where a check fails, and what its threads and registers rely on.
#include "library/ring.hpp"

#include <atomic>

#include "base/side_thread.hpp"
#include "engine/engine_fixture.hpp"
#include "engine/wrapped_engine.hpp"
#include "library/arguments.hpp"

namespace lehmer::library {
namespace {

class Rings : public EngineFixture {
 protected:
  static void note(int /*is_warning*/, const char* text, void* all) {
    *static_cast<std::string*>(all) += text;
  }

  bool has_warned_of(const std::string& words) {
    call->poll();
    return warnings.find(words) != std::string::npos;
  }

  std::string warnings;
  Call call{{sizeof(lehmer_options), nullptr, nullptr, nullptr, nullptr, note, &warnings}};
};

// All its words have one sign, so that their products do not cancel.
TEST_P(Rings, TheCpuTakesAProductThatOverloadsTheTransform) {
  const auto [length, limit] = length_from(2048);
  const Exponent p = prime_at_most(limit / length * length);
  mpz_class pattern = 0;
  for (Exponent word = 1; word <= length; ++word) {
    const Exponent end = (word * p + length - 1) / length;
    pattern += (mpz_class(1) << (end - 1)) - (mpz_class(1) << (end - 4));
  }
  Ring ring(p, make(p, length));
  const Residue dense = Residue::random(p, 1);
  const Value y = ring.load(dense.value());
  EXPECT_EQ(ring.store(ring.raise(y, 3, call)),
            Residue(p, dense.value() * dense.value() * dense.value()));
  EXPECT_FALSE(has_warned_of("CPU"));

  const Value x = ring.load(pattern);
  EXPECT_EQ(ring.store(ring.multiply(x, ring.load(pattern), call)), Residue(p, pattern * pattern));
  EXPECT_TRUE(has_warned_of("CPU"));
  EXPECT_EQ(ring.store(ring.raise(x, 3, call)), Residue(p, pattern * pattern * pattern));
  const Value sum = ring.add(x, ring.subtract(ring.multiply(x, y, call), y, call), call);
  EXPECT_EQ(ring.store(sum), Residue(p, pattern + (pattern - 1) * dense.value()));
}

TEST_P(Rings, AReleasedRegisterIsIssuedAgainAs0) {
  const auto [length, p] = length_from(2048);
  const auto engine = make(p, length);
  const Reg x = loaded(*engine, {p, 7});
  engine->release_reg(x);
  ASSERT_EQ(engine->new_reg(), x);
  EXPECT_TRUE(engine->store(x).is_zero());
  EXPECT_NE(engine->new_reg(), x);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Rings, testing::ValuesIn(gpu_engine_kinds), EngineFixture::name);

// Spoils the first batch of more than one squaring, every squaring, or every register that is read.
class Spoiling final : public WrappedEngine {
 public:
  enum class Target { batch, launch, memory };
  static constexpr Exponent p = 521;

  explicit Spoiling(Target target) : WrappedEngine(make_gmp_engine(p)), target_(target) {}

  void square(Reg x, std::uint32_t count, Step step) override {
    WrappedEngine::square(x, count, step);
    if (count > 1 && target_ == Target::batch && !std::exchange(has_struck_, true)) spoil(x);
    if (target_ != Target::launch) return;
    spoil(x);
    throw DeviceError("a launch failed");
  }
  Residue store(Reg x) override {
    if (target_ == Target::memory) spoil(x);
    return WrappedEngine::store(x);
  }
  Health finish() override { return std::exchange(health_, {}); }

 private:
  void spoil(Reg x) {
    load(x, {p, 5});
    health_.damage = "a product";
  }

  Target target_;
  bool has_struck_ = false;
  Health health_;
};

using SpoiltRings = Rings;

TEST_P(SpoiltRings, AFailedBatchIsDoneAgain) {
  Ring ring(Spoiling::p, std::make_unique<Spoiling>(Spoiling::Target::batch));
  EXPECT_EQ(ring.store(ring.square(ring.load(3), Spoiling::p, call)).value(), 9);
  EXPECT_TRUE(has_warned_of("a batch"));
  EXPECT_FALSE(has_warned_of("CPU"));
}

TEST_P(SpoiltRings, AnOperandOutlivesAFailureOfTheCard) {
  Ring ring(Spoiling::p, std::make_unique<Spoiling>(Spoiling::Target::launch));
  const Value x = ring.load(3);
  EXPECT_THROW(ring.square(x, 1, call), DeviceError);
  EXPECT_EQ(ring.store(x).value(), 3);
}

TEST_P(SpoiltRings, ADamagedNumberIsNotGivenOut) {
  Ring ring(Spoiling::p, std::make_unique<Spoiling>(Spoiling::Target::memory));
  EXPECT_THROW(ring.store(ring.load(3)), ArithmeticError);
}

class Detouring final : public WrappedEngine {
 public:
  Detouring() : WrappedEngine(make_gmp_engine(127)) {}

  [[nodiscard]] std::uint32_t detours() const override { return detours_; }
  void square(Reg x, std::uint32_t count, Step step) override {
    WrappedEngine::square(x, count, step);
    ++detours_;
  }

 private:
  std::uint32_t detours_ = 1;  // that of an earlier call
};

TEST_P(SpoiltRings, TheCallThatMakesADetourIsTold) {
  Ring ring(127, std::make_unique<Detouring>());
  const Value x = ring.add(ring.load(1), ring.load(2), call);
  EXPECT_FALSE(has_warned_of("longer FFT length"));
  EXPECT_EQ(ring.store(ring.square(x, 127, call)).value(), 9);
  EXPECT_TRUE(has_warned_of("longer FFT length"));
}

INSTANTIATE_TEST_SUITE_P(Cpu, SpoiltRings, testing::Values(EngineKind::gmp), EngineFixture::name);

TEST(Guest, AStopWaitsForAnEngineThatIsSlowToStart) {
  const EngineFactory factory(request_from(LEHMER_OPTIONS_INIT),
                              {TimingStore(std::nullopt), {}, [] { return true; }, {}});
  const auto slowly = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1300));
    return make_gmp_engine(127);
  };
  EXPECT_EQ(make_supervised_engine(slowly, factory.supervision())->name(), "gmp");
}

TEST(Guest, AScopeWaitsForAJobThatNobodyWants) {
  std::atomic<bool> has_ended = false;
  {
    const JoinScope scope;
    run_detached([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      has_ended = true;
    });
  }
  EXPECT_TRUE(has_ended);
}

TEST(Guest, TimingsInMemoryAreSharedByCopies) {
  const TimingStore store = TimingStore::in_memory();
  TimingTable measured("card");
  measured.set(EngineKind::ntt, 2048, 7);
  EXPECT_EQ(TimingStore(store).add(measured), "");
  EXPECT_EQ(store.load("card").microseconds(EngineKind::ntt, 2048), 7);
  EXPECT_FALSE(store.load("another").microseconds(EngineKind::ntt, 2048));
}

}  // namespace
}  // namespace lehmer::library
