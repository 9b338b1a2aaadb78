// A test that is run for several engines, and skipped where its engine needs a missing GPU.
// With LEHMER_REQUIRE_GPU=1 that is a failure, and so is a shape that the card cannot run.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "engine/gmp/gmp_engine.hpp"
#include "support/helpers.hpp"

namespace lehmer {

class EngineFixture : public testing::TestWithParam<EngineKind> {
 public:
  static std::string name(const testing::TestParamInfo<EngineKind>& info) {
    return std::string(engine_name(info.param));
  }

 protected:
  void SetUp() override {
    if (GetParam() == EngineKind::gmp || why_no_gpu().empty()) return;
    ASSERT_FALSE(is_gpu_required()) << why_no_gpu();
    GTEST_SKIP() << why_no_gpu();
  }

  static bool is_gpu_required() {
    const char* const setting = std::getenv("LEHMER_REQUIRE_GPU");
    return setting != nullptr && std::string_view(setting) == "1";
  }

  static bool is_emulated() {
    return GetParam() != EngineKind::gmp && list_gpus().front().name == "Emulated GPU";
  }

  static void leave_out(const std::string& what) {
    std::cout << "Left out, as too large for this card: " << what << '\n';
    EXPECT_FALSE(is_gpu_required()) << what << " was left out";
  }

  static bool card_has(std::size_t shared_bytes, const std::string& shape) {
    if (shared_bytes <= list_gpus().front().shared_bytes_per_block) return true;
    leave_out(shape);
    return false;
  }

  // The engine's shortest length from `words` up. For gmp, one that any engine might have.
  static LengthLimits::Row length_from(std::uint32_t words) {
    const auto kind = GetParam() == EngineKind::gmp ? EngineKind::cufft : GetParam();
    for (const auto& row : length_limits(kind).rows()) {
      if (row.fft_length >= words) return {row.fft_length, prime_at_most(row.max_exponent)};
    }
    throw std::out_of_range("no such length");
  }

  static std::unique_ptr<Engine> make(Exponent exponent, std::uint32_t fft_length) {
    if (GetParam() == EngineKind::gmp) return make_gmp_engine(exponent);
    return make_gpu_engine(list_gpus().front(), GetParam(), exponent, fft_length);
  }

  static Reg loaded(Engine& engine, const Residue& value) {
    const Reg x = engine.new_reg();
    engine.load(x, value);
    return x;
  }

  // Compares `count` shifted Lucas-Lehmer steps from `start` with the CPU engine's.
  static void expect_exact_steps(const Residue& start, std::uint32_t fft_length,
                                 std::uint32_t count) {
    SCOPED_TRACE("M" + std::to_string(start.exponent()) + " at " + length_text(fft_length));
    const auto run = [&](Engine& engine) {
      const Reg x = loaded(engine, start);
      engine.square(x, count, Step::lucas_lehmer(start.exponent() / 3));
      EXPECT_TRUE(is_sound(engine.finish()));
      return engine.store(x);
    };
    EXPECT_EQ(run(*make(start.exponent(), fft_length)), run(*make_gmp_engine(start.exponent())));
  }

  // Exponents near a whole number of bits a word have few wide words, or few narrow ones.
  static void expect_exact_at_every_word_size(std::uint32_t length, std::uint32_t count) {
    const Exponent limit = length_limits(GetParam()).limit(length);
    for (Exponent bits = least_exponent(GetParam(), length) / length; bits <= limit / length;
         ++bits) {
      for (const Exponent extra : {std::min(50U, length / 4), length / 2, length}) {
        const Exponent p = prime_at_most(std::min(bits * length + extra, limit));
        expect_exact_steps(Residue::random(p, bits), length, count);
      }
    }
  }

  // Compares a run with every kernel of a two-pass engine in it. The one that audits within a batch
  // needs 65 squarings, which the emulator is given only at the shortest lengths.
  static void expect_exact_products(Engine& tested, Exponent p) {
    const bool is_slow = is_emulated() && tested.fft_length() > 4096;
    const std::uint32_t squarings = is_slow ? 1 : 66;
    const auto run = [&](Engine& engine) {
      const Reg x = loaded(engine, Residue::random(p, 1));
      const Multiplicand m = engine.new_multiplicand();
      engine.prepare(m, x);
      engine.square(x, squarings, Step::lucas_lehmer(p / 5));
      engine.square_and_triple(x, std::vector(squarings + 1, true));
      engine.mul(x, m);
      if (!is_slow || tested.fft_length() <= 16384) {
        engine.correlate({m}, {m}, {m});
        const Reg y = engine.new_reg();
        engine.carry({m}, y);
        engine.unprepare(y, m);
        engine.mul_each(x, {m, m}, {engine.new_multiplicand(), engine.new_multiplicand()});
        engine.sub(x, y);
      }
      EXPECT_TRUE(engine.finish().is_sound(0.25F));
      return engine.store(x);
    };
    EXPECT_EQ(run(tested), run(*make_gmp_engine(p)));
  }

  static void expect_exact_plan(const FusedPlan& plan) {
    SCOPED_TRACE(plan.name());
    const Exponent p = prime_at_most(plan.fft_length() / 5 * 93);
    expect_exact_products(*make_gpu_engine(list_gpus().front(), plan, p), p);
  }
};

}  // namespace lehmer
