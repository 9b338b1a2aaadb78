#include "kinds/prp/loop.hpp"

#include <map>
#include <set>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "compat/peer_formats.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/verdict.hpp"
#include "run/checkpoint_format.hpp"
#include "support/glitching_engine.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"
#include "support/quiet_host.hpp"

namespace lehmer::prp_test {
namespace {

using Numbers = std::vector<std::uint32_t>;

bool is_right(const TestState& state) {
  return state.unshifted() == plain_squarings(gerbicz_of(state).start, state.iteration);
}

struct PrpHost : QuietHost, PointKeeper {
  TestOutcome run(TestState state) {
    exponent = state.exponent();
    return run_prp(std::move(state), settings, *this, *this);
  }

  static TestState state_at(Exponent p, std::uint32_t iteration) {
    PrpHost other;
    other.settings.stop_iteration = iteration;
    return *other.run(prp_start(p, 99)).state;
  }

  // Of the first batch that starts at or after each of these iterations.
  void spoil_batches(std::multiset<std::uint32_t> iterations) {
    glitch = [this, iterations](Residue& value) mutable {
      if (iterations.empty() || position < *iterations.begin() || !between_batches) return;
      between_batches = false;
      iterations.erase(iterations.begin());
      flip_a_bit(value);
    };
  }

  std::unique_ptr<Engine> make_engine(std::uint32_t /*min_fft_length*/) override {
    between_batches = false;
    return std::make_unique<GlitchingEngine>(exponent, std::ref(glitch));
  }
  bool stop_requested() override { return position >= stop_at; }
  void save(std::shared_ptr<const TestState> state) override { saves.push_back(*state); }
  void save_verified(std::shared_ptr<const TestState> state) override {
    EXPECT_TRUE(is_right(*state));
    verified.push_back(state->iteration);
  }
  void save_evidence(const TestState& decisive, const TestState& earlier) override {
    evidence = {earlier.iteration, decisive.iteration};
  }
  std::vector<TestState> stored_states(const TestState& /*found*/) override { return stored; }
  void on_start(const TestState& state, const Engine& /*engine*/) override {
    position = state.iteration;
  }
  void on_batch(std::uint32_t iteration, double /*seconds*/) override {
    position = iteration;
    between_batches = true;
  }
  void on_rollback(const Rollback& rollback) override {
    rollbacks.push_back(rollback.back_to_iteration);
  }
  [[nodiscard]] std::uint32_t next_after(std::uint32_t iteration) const override {
    return iteration < wanted_point ? wanted_point : PointKeeper::next_after(iteration);
  }
  void keep(const std::shared_ptr<const TestState>& point) override {
    points.push_back(point->unshifted());
  }

  Exponent exponent = 0;
  TestSettings settings{.report_interval = 150, .checkpoint_interval = 70, .max_batch = 1};
  GlitchingEngine::Glitch glitch = [](Residue&) {};
  std::uint32_t stop_at = ~0U;
  std::uint32_t wanted_point = 0;
  std::vector<TestState> stored;

  std::uint32_t position = 0;
  bool between_batches = false;
  std::vector<TestState> saves;
  std::vector<Residue> points;
  Numbers verified, rollbacks, evidence;
};

struct Prp : testing::Test, PrpHost {};

TEST_F(Prp, PrimesOfEveryOddClassModulo64AgreeWithGmp) {
  settings.max_batch = 1000;
  std::set<Exponent> classes;
  for (Exponent p = 3; classes.size() < 32 || p < 700; p += 2) {
    if (least_factor(p) != p) continue;
    classes.insert(p % 64);
    mpz_class expected = 3;
    const mpz_class modulus = mersenne(p);
    const mpz_class power = modulus - 1;
    mpz_powm(expected.get_mpz_t(), expected.get_mpz_t(), power.get_mpz_t(), modulus.get_mpz_t());
    const auto outcome = run(prp_start(p, p / 2));
    ASSERT_TRUE(outcome.is_result);
    const Result result = Result::of(*outcome.state);
    EXPECT_EQ(mpz_class(result.findings.value("res2048", ""), 16), expected) << p;
    EXPECT_EQ(result.res64, Residue(p, expected).res64()) << p;
    EXPECT_EQ(result.is_prime(), mpz_probab_prime_p(modulus.get_mpz_t(), 5) != 0) << p;
  }
  EXPECT_EQ(rollbacks, Numbers{});
}

TEST_F(Prp, NoSingleWrongOperationReachesTheResultOrAVerifiedState) {
  for (const auto& start : {prp_start(131, 17), cert_start(Residue::random(131, 1), 43, 17)}) {
    for (const auto spoil : {flip_a_bit, +[](Residue& value) { value = {131, 0}; }}) {
      std::size_t caught = 0;
      for (int target = 1;; ++target) {
        int count = 0;
        rollbacks.clear();
        glitch = [&](Residue& value) {
          if (++count == target) spoil(value);
        };
        const auto outcome = run(start);
        ASSERT_TRUE(outcome.is_result && is_right(*outcome.state)) << target;
        caught += rollbacks.size();
        if (count < target) break;
      }
      EXPECT_GT(caught, start.last_iteration());
    }
  }
}

// M2203 has blocks of 20 and intervals of 400.
TEST_F(Prp, AFailureLosesOneIntervalWhichThenShortensAndLengthensAgain) {
  spoil_batches({799});
  wanted_point = 800;
  const auto outcome = run(prp_start(2203, 5));
  EXPECT_EQ(rollbacks, Numbers{400});
  EXPECT_EQ(verified, (Numbers{400, 440, 520, 680, 1000, 1400, 1800, 2200, 2203}));
  EXPECT_EQ(outcome.state->errors, ErrorCounts{.gerbicz = 1});
  EXPECT_EQ(evidence, (Numbers{2200, 2203}));
  ASSERT_EQ(points.size(), 2U);
  EXPECT_NE(points[0], points[1]);
  EXPECT_EQ(points[1], plain_squarings({2203, 3}, 800));
}

TEST_F(Prp, FailuresWithoutEndStopTheTestAtItsLastCheckedState) {
  glitch = [this](Residue& value) {
    if (position >= 400 && !verified.empty()) flip_a_bit(value);
  };
  EXPECT_TRUE(contains(message_of<ArithmeticError>([&] { run(prp_start(2203, 5)); }),
                       "fourth error in a row"));
  EXPECT_EQ(saves.back().iteration, 400U);
  EXPECT_TRUE(is_right(saves.back()));
}

TEST_F(Prp, AStopSavesAtOnceAndTheResumeChecksThat) {
  stop_at = 455;
  auto outcome = run(prp_start(2203, 5));
  EXPECT_FALSE(outcome.is_result);
  EXPECT_EQ((Numbers{outcome.state->iteration, gerbicz_of(*outcome.state).checked}),
            (Numbers{455, 400}));
  stop_at = ~0U;
  outcome = run(*outcome.state);
  EXPECT_EQ(Numbers(verified.begin(), verified.begin() + 3), (Numbers{400, 455, 840}));
  EXPECT_TRUE(outcome.is_result && proves_prime(*outcome.state));
}

TEST_F(Prp, AStopDuringTheLastCheckGivesNoResult) {
  stop_at = 523;
  const auto outcome = run(prp_start(523, 5));
  EXPECT_TRUE(outcome.state->finished());
  EXPECT_FALSE(outcome.is_result);
}

TEST_F(Prp, AStoredPrimeIsNotTakenOnTrust) {
  stored = {state_at(523, 300), state_at(523, 400), state_at(523, 450)};
  gerbicz_of(stored.back()).checked = 400;
  TestState forged = state_at(523, 523);
  forged.residue = Residue(523, 9).shifted(forged.shift);
  ASSERT_TRUE(proves_prime(forged));
  const auto outcome = run(forged);
  EXPECT_EQ(rollbacks, Numbers{400});
  EXPECT_TRUE(outcome.is_result && is_right(*outcome.state));
  EXPECT_EQ(evidence, Numbers{});
}

TEST_F(Prp, AWrongCheckpointThatClaimsACheckLeadsBackToTheOneBefore) {
  stored = {state_at(523, 300)};
  TestState wrong = state_at(523, 400);
  flip_a_bit(wrong.residue);
  const auto outcome = run(wrong);
  EXPECT_EQ(rollbacks, Numbers{300});
  EXPECT_TRUE(outcome.is_result && is_right(*outcome.state));
}

TEST_F(Prp, ACardThatFailsEveryCheckLeavesAResumedStateAsItIs) {
  stored = {state_at(523, 300)};
  glitch = flip_a_bit;
  EXPECT_THROW(run(state_at(523, 400)), ArithmeticError);
  ASSERT_EQ(saves.size(), 4U);
  for (const TestState& save : saves) EXPECT_TRUE(save.iteration == 400 && is_right(save));
}

TEST_F(Prp, AWrongCheckpointBeforeTheFirstCheckLeadsBackToTheStart) {
  TestState wrong = state_at(523, 77);
  gerbicz_of(wrong).checked = 0;
  flip_a_bit(gerbicz_of(wrong).product);
  const auto outcome = run(wrong);
  EXPECT_EQ(rollbacks, Numbers{0});
  EXPECT_EQ(outcome.state->first_shift(), 99U);
  EXPECT_TRUE(is_right(*outcome.state));
}

TEST_F(Prp, TheCheckRejectsZeroAndAWrongShift) {
  const auto engine = make_gmp_engine(523);
  Calculator calculator(*engine, never_stop);
  const Reg a = calculator.new_reg();
  const Reg b = calculator.new_reg();
  TestState state = state_at(523, 333);
  EXPECT_TRUE(passes_gerbicz(state, calculator, a, b));
  ++state.shift;
  EXPECT_FALSE(passes_gerbicz(state, calculator, a, b));
  gerbicz_of(state).product = {523, 0};
  EXPECT_FALSE(passes_gerbicz(state, calculator, a, b));
}

TEST_F(Prp, CofactorsAgreeWithGmp) {
  for (const auto& [p, text] : std::map<Exponent, std::string>{
           {11, "23"}, {29, "233"}, {43, "431,9719"}, {113, "3391"}, {1063, "1485761479"}}) {
    const Factors factors = parse_factors(text, p);
    const mpz_class cofactor = mersenne(p) / product_of(factors);
    EXPECT_EQ(judge_prp(state_at(p, p), factors, never_stop).is_prime(),
              mpz_probab_prime_p(cofactor.get_mpz_t(), 5) != 0)
        << p;
  }
}

TEST_F(Prp, Version1CheckpointsStillOpen) {
  TestState prp = state_at(521, 110);
  TestState cert = *run(cert_start({521, 12345}, 30, 7)).state;
  for (auto [state, file] : {std::pair{&prp, TEST_DATA "/M521-v1.prp.ckpt"},
                             std::pair{&cert, TEST_DATA "/M521-v1.cert.ckpt"}}) {
    EXPECT_EQ(decode_checkpoint(encode_checkpoint(*state), state->spec()), *state);
    const TestState opened = decode_checkpoint(read_file(file, 1000), state->spec());
    EXPECT_EQ(opened.unshifted(), state->unshifted());
    EXPECT_EQ(opened.spec(), state->spec());
    EXPECT_TRUE(is_right(*run(opened).state));
    EXPECT_THROW(decode_checkpoint(read_file(file, 1000), ll_test(521)), CheckpointError);
  }
  EXPECT_EQ(rollbacks, Numbers{});
}

TEST(PrpllSave, ItsProductGivesItsResidue) {
  const auto save = decode_prpll_prp(read_file(TEST_DATA "/900001-000100000.prp", 1 << 20), 900001);
  const auto engine = make_gmp_engine(900001);
  Calculator calculator(*engine, never_stop);
  EXPECT_EQ(save.iteration, 100'000U);
  EXPECT_EQ(residue_from_product(save.product, save.block, calculator).res64(), save.res64);
}

TEST(PrpllSave, Version12HasTheSameFields) {
  const Residue product = Residue::random(521, 1);
  const std::string words = product.to_bytes() + std::string(2, '\0');
  const auto save = decode_prpll_prp(
      "OWL PRP 12 521 400 200 0123456789abcdef 3 " + std::to_string(crc32_of(words)) + "\n" + words,
      521);
  EXPECT_EQ((Numbers{save.iteration, save.block, save.failed_checks}), (Numbers{400, 200, 3}));
  EXPECT_EQ(save.res64, 0x0123456789abcdefU);
  EXPECT_EQ(save.product, product);
}

}  // namespace
}  // namespace lehmer::prp_test
