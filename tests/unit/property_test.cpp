// Laws that hold for any input, on seeded random ones.
#include <random>

#include "compat/peer_formats.hpp"
#include "kinds/ll/jacobi_checks.hpp"
#include "math/word_layout.hpp"
#include "queue/work_line.hpp"
#include "support/driver_fixture.hpp"

namespace lehmer::property_test {
namespace {

class Property : public testing::Test {
 protected:
  std::uint32_t below(std::uint32_t bound) { return static_cast<std::uint32_t>(random_() % bound); }
  Exponent any_exponent() { return prime_at_most(100 + below(5000)); }

  TestState any_state() {
    const Exponent p = any_exponent();
    TestState state{.residue = Residue::random(p, below(~0U)),
                    .shift = below(p),
                    .iteration = below(p - 1),
                    .seconds = below(~0U) / 64.0,
                    .min_fft_length = below(~0U),
                    .kind = &ll_kind};
    for (const ErrorField& field : error_fields) state.errors.*field.count = below(2) * below(~0U);
    return state;
  }

 private:
  std::mt19937 random_{5};
};

TEST_F(Property, ACheckpointGivesBackItsState) {
  for (int i = 0; i < 300; ++i) {
    const TestState state = any_state();
    ASSERT_EQ(decode_checkpoint(encode_checkpoint(state), ll_test(state.exponent())), state);
    const TestState theirs =
        decode_cudalucas(encode_cudalucas(state, {}), ll_test(state.exponent()));
    ASSERT_EQ(std::tie(theirs.residue, theirs.shift, theirs.iteration),
              std::tie(state.residue, state.shift, state.iteration));
  }
}

TEST_F(Property, WordsGiveBackTheirResidue) {
  for (int i = 0; i < 300; ++i) {
    const Residue residue = any_state().residue;
    const Exponent p = residue.exponent();
    const std::uint32_t least = p / WordLayout::max_width + 1;
    const WordLayout layout(p, least + below(p - least));
    ASSERT_EQ(layout.to_residue(layout.to_words(residue)), residue) << layout.length();
  }
}

TEST_F(Property, ARunCutIntoAnyPiecesEndsTheSame) {
  for (int i = 0; i < 20; ++i) {
    RecordingHost host;
    host.p = prime_at_most(3 + below(700));
    TestOutcome outcome{std::make_shared<TestState>(true_state(host.p, 0)), false};
    while (!outcome.is_result) {
      host.settings = {.report_interval = 1 + below(100),
                       .checkpoint_interval = 20 + below(100),
                       .stop_iteration = outcome.state->iteration + 1 + below(200),
                       .max_batch = 1 + below(50),
                       .paranoid = below(2) == 0};
      outcome = host.run(decode_checkpoint(encode_checkpoint(*outcome.state), ll_test(host.p)));
    }
    ASSERT_EQ(outcome.state->residue, true_state(host.p, host.p - 2).residue);
    ASSERT_EQ(outcome.state->errors, ErrorCounts{});
  }
}

TEST_F(Property, NoTrueResidueFailsACheck) {
  for (Exponent p = 307; p >= 3; p = prime_at_most(p - 1)) {
    const bool is_prime = plain_lucas_lehmer(p, p - 2).is_zero();
    for (std::uint32_t k = 0; k <= p - 2; ++k) {
      const TestState state = true_state(p, k, below(p));
      ASSERT_TRUE(passes_jacobi(state)) << p << " " << k;
      ASSERT_FALSE(is_degenerate(state)) << p << " " << k;
      ASSERT_EQ(leads_to_zero(state), is_prime && k == p - 3) << p << " " << k;
    }
  }
}

TEST_F(Property, AnyStateSharesItsJacobiVerdictWithTheNext) {
  for (int i = 0; i < 200; ++i) {
    const TestState state = any_state();
    const mpz_class& s = state.residue.value();
    const std::uint32_t shift = shift_after(state.exponent(), state.shift, 1);
    const TestState next{.residue = {state.exponent(), s * s - (mpz_class(2) << shift)},
                         .shift = shift,
                         .kind = &ll_kind};
    ASSERT_EQ(passes_jacobi(state), passes_jacobi(next));
  }
}

TEST(Jacobi, ChecksThatEndAtOnceAllGiveAVerdict) {
  const auto state = std::make_shared<TestState>(true_state(31, 5));
  JacobiChecks checks;
  for (int round = 0; round < 500; ++round) {
    for (int i = 0; i < 4; ++i) checks.start(state);
    while (!checks.is_idle()) ASSERT_TRUE(checks.take(std::chrono::seconds(60))) << round;
  }
}

TEST(Jacobi, ASymbolOfZeroIsNoFailure) {
  constexpr Exponent p = 218'453;
  ASSERT_NE(gcd(plain_lucas_lehmer(p, 16).value(), mersenne(p)), 1);
  EXPECT_TRUE(passes_jacobi(true_state(p, 30)));
}

TEST_F(Property, JunkBetweenWorkLinesHidesNoneOfThem) {
  for (int i = 0; i < 300; ++i) {
    std::string text;
    Numbers written;
    for (std::uint32_t line = below(8); line > 0; --line) {
      for (std::uint32_t junk = below(40); junk > 0; --junk) text += static_cast<char>(below(256));
      written.push_back(any_exponent());
      text += "\nTest=" + std::to_string(written.back()) + "\n";
    }
    Numbers read;
    for (const WorkLine& line : WorkList::parse(text).lines)
      read.push_back(line.assignment.exponent);
    ASSERT_EQ(read, written);
  }
}

}  // namespace
}  // namespace lehmer::property_test
