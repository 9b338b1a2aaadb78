// Sizes that only a real GPU gets through.
#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "engine/choice/timing_table.hpp"
#include "engine/engine_fixture.hpp"

namespace lehmer {
namespace {

using LargeLengths = EngineFixture;

TEST_P(LargeLengths, AgreeWithGmpAtTheirLimits) {
  for (std::uint32_t words = 20'000; words < 3'000'000; words += words / 2) {
    const auto [length, limit] = length_from(words);
    expect_exact_steps(Residue::random(limit, 1), length, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeLengths, testing::ValuesIn(gpu_engine_kinds),
                         EngineFixture::name);

// The first that the length before leaves to this one.
Exponent first_prime(EngineKind kind, std::uint32_t length, Exponent covered, Exponent last) {
  Exponent first = std::min(std::max(covered + 1, least_exponent(kind, length)), last);
  while (prime_at_most(first) != first) ++first;
  return first;
}

using LargeCufft = EngineFixture;

TEST_P(LargeCufft, CarriesExactlyInNarrowWords) {
  constexpr std::uint32_t length = 1 << 20;
  for (std::uint32_t bits = 1; bits <= 8; ++bits) {
    expect_exact_steps(Residue::random(prime_at_most(bits * length + 1000), bits), length, 20);
  }
}

// The host's conversions take most of the time, so several threads share the lengths.
TEST_P(LargeCufft, PassesItsChecksAtTheFirstAndLastExponentOfEveryLength) {
  std::vector<std::pair<Exponent, std::uint32_t>> cases;
  Exponent covered = 0;
  for (const auto [length, limit] : length_limits(GetParam()).rows()) {
    const Exponent last = prime_at_most(std::min(limit, max_exponent));
    cases.emplace_back(first_prime(GetParam(), length, covered, last), length);
    cases.emplace_back(last, length);
    covered = limit;
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = 0; (i = next++) < cases.size();) {
      const auto [p, length] = cases[i];
      const auto engine = make(p, length);
      engine->square(loaded(*engine, Residue::random(p, length)), 10, Step::lucas_lehmer(p / 3));
      EXPECT_TRUE(is_sound(engine->finish())) << "M" << p << " at " << length_text(length);
    }
  };
  std::vector<std::jthread> threads(1 + (list_gpus().front().memory_bytes >> 33));
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeCufft, testing::Values(EngineKind::cufft), EngineFixture::name);

// A two-pass engine against a transform that it shares no butterfly with.
class LargeTwoPass : public EngineFixture {
 protected:
  static void expect_same_as_cufft(const Gpu& gpu, Exponent p, std::uint32_t length) {
    SCOPED_TRACE("M" + std::to_string(p) + " at " + length_text(length));
    const Residue start = Residue::random(p, length);
    const std::uint32_t squarings = length <= (16U << 20) ? 1000 : 200;
    const auto run = [&](EngineKind kind, std::uint32_t fft_length) {
      const auto engine = make_gpu_engine(gpu, kind, p, fft_length);
      const Reg x = loaded(*engine, start);
      engine->square(x, squarings, Step::lucas_lehmer(p / 3));
      EXPECT_TRUE(is_sound(engine->finish())) << engine->name();
      return engine->store(x);
    };
    // On one card at once, so that the blocks of one engine wait among those of another.
    auto tested = std::async(std::launch::async, run, GetParam(), length);
    const Residue expected = run(EngineKind::cufft, cufft_length(p));
    EXPECT_EQ(tested.get(), expected);
  }

  static std::uint32_t cufft_length(Exponent p) {
    std::map<double, std::uint32_t> by_time;
    for (const auto& row : length_limits(EngineKind::cufft).rows()) {
      const auto time = reference_timings().microseconds(EngineKind::cufft, row.fft_length);
      if (time && row.fft_length <= p && p <= row.max_exponent) by_time[*time] = row.fft_length;
    }
    return by_time.begin()->second;
  }
};

TEST_P(LargeTwoPass, AgreesWithCufftAtTheFirstAndLastExponentOfEveryLength) {
  const Gpu gpu = list_gpus().front();
  Exponent covered = 0;
  for (const auto [length, limit] : length_limits(GetParam()).rows()) {
    if (!can_run(gpu, GetParam(), length)) {
      leave_out(length_text(length));
      continue;
    }
    const Exponent last = prime_at_most(std::min(limit, max_exponent));
    const Exponent first = first_prime(GetParam(), length, covered, last);
    const std::jthread other(expect_same_as_cufft, gpu, first, length);
    expect_same_as_cufft(gpu, last, length);
    covered = limit;
  }
}

TEST_P(LargeTwoPass, AgreesWithCufftInItsNarrowestWords) {
  for (const std::uint32_t length : {256U << 10, 1U << 20, 4U << 20}) {
    expect_same_as_cufft(list_gpus().front(),
                         prime_at_most(least_exponent(GetParam(), length) + 500), length);
  }
}

TEST_P(LargeTwoPass, SquaresPatterns) {
  const auto [length, p] = length_from(1U << 20);
  const mpz_class one = 1;
  for (const mpz_class& value : std::vector<mpz_class>{
           0, 1, mersenne(p) - 1, mersenne(p / 2) << p / 3, one << (p + 1) / 2}) {
    expect_exact_steps({p, value}, length, 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeTwoPass, testing::Values(EngineKind::fused, EngineKind::ntt),
                         EngineFixture::name);

using LargeNtt = EngineFixture;

// The squares of 0101... stay patterned, so their coefficients grow as N and not as its root.
TEST_P(LargeNtt, KeepsPatternsExactInItsNarrowestWords) {
  constexpr std::uint32_t length = 1U << 20;
  const Exponent p = 12'603'883;
  const auto run = [&](Engine& engine) {
    const Reg x = loaded(engine, {p, mersenne(p) / 3});
    engine.square(x, 8, Step::plain());
    EXPECT_TRUE(is_sound(engine.finish()));
    return engine.store(x);
  };
  EXPECT_EQ(run(*make(p, length)), run(*make_gmp_engine(p)));
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeNtt, testing::Values(EngineKind::ntt), EngineFixture::name);

using LargeFused = LargeTwoPass;

TEST_P(LargeFused, AgreesWithCufftInTheShapesOfSmallerCards) {
  const Gpu gpu = list_gpus().front();
  for (const std::size_t kib : {64, 99, 163}) {
    Gpu smaller = gpu;
    smaller.shared_bytes_per_block = std::min(kib << 10, gpu.shared_bytes_per_block);
    for (const auto [length, limit] : length_limits(EngineKind::fused).rows()) {
      const auto plan = fused_plan(length, smaller.shared_bytes_per_block);
      if (plan && plan != fused_plan(length, gpu.shared_bytes_per_block)) {
        expect_same_as_cufft(smaller, limit, length);
      }
    }
  }
}

// With the trays of one multiprocessor, nearly every block has to wait for its own.
TEST_P(LargeFused, AgreesWithCufftWhenTraysAreScarce) {
  Gpu gpu = list_gpus().front();
  gpu.multiprocessors = 1;
  for (const std::uint32_t length : {256U << 10, 3U << 20}) {
    expect_same_as_cufft(gpu, length_limits(EngineKind::fused).limit(length), length);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeFused, testing::Values(EngineKind::fused), EngineFixture::name);

}  // namespace
}  // namespace lehmer
