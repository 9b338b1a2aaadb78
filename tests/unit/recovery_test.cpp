// The driver when something goes wrong.
#include <cmath>
#include <random>

#include "support/driver_fixture.hpp"

namespace lehmer::recovery_test {
namespace {

// Spoils the residue, and has the engine's checks show `health`.
auto seen_as(Health health) {
  return [health](Residue& residue) {
    residue = {residue.exponent(), residue.value() + 1};
    return health;
  };
}

// Puts a value in the residue's place, unseen by the engine.
auto becomes(const Residue& value) {
  return [value](Residue& residue) {
    residue = value;
    return Health{};
  };
}

struct Recovery : Driver {
  ErrorCounts errors_on_the_way_to_the_result(TestState start) {
    const auto [state, is_result] = run(std::move(start));
    EXPECT_TRUE(is_result);
    EXPECT_EQ(state->residue, true_state(p, p - 2).residue);
    return state->errors;
  }
  ErrorCounts errors_on_the_way_to_the_result() {
    return errors_on_the_way_to_the_result(true_state(p, 0));
  }
};

TEST_F(Recovery, TriesAgainAfterOneErrorAndCountsItsKind) {
  for (const auto& [health, errors] :
       std::vector<std::pair<Health, ErrorCounts>>{{{0.45F}, {.round_off = 1}},
                                                   {{NAN}, {.invalid = 1}},
                                                   {{INFINITY, "a product"}, {.invalid = 1}},
                                                   {{0.1F, "a product"}, {.checksum = 1}}}) {
    lengths = rollbacks = {};
    fail_at(250, 1, seen_as(health));
    EXPECT_EQ(errors_on_the_way_to_the_result(), errors);
    EXPECT_EQ(rollbacks, Numbers{200});
    EXPECT_EQ(lengths, (Numbers{3200, 3200}));
  }
  EXPECT_EQ(wrong_saves, 0);
}

TEST_F(Recovery, MovesToALongerFftIfTheErrorRepeatsAndRemembersThat) {
  fail_at(250, 2, seen_as({0.45F}));
  stop_at = 300;
  const auto state = run().state;
  stop_at = ~0U;
  EXPECT_EQ(errors_on_the_way_to_the_result(*state),
            (ErrorCounts{.round_off = 2, .repeatable = 1}));
  EXPECT_EQ(lengths, (Numbers{3200, 3200, 3300, 3300}));
}

TEST_F(Recovery, ChecksTheLastIterationToo) {
  fail_at(p - 2, 1, seen_as({0.45F}));
  errors_on_the_way_to_the_result();
  EXPECT_EQ(rollbacks, Numbers{400});
}

TEST_F(Recovery, GivesUpWhenLongerFftsFailToo) {
  fail_at(250, 100, seen_as({0.45F}));
  EXPECT_TRUE(contains(message_of<ArithmeticError>([&] { run(); }), "round-off 0.4500"));
  EXPECT_EQ(lengths, (Numbers{3200, 3200, 3300, 3403}));
  EXPECT_EQ(last_saved->iteration, 200U);
  EXPECT_EQ(last_saved->errors.round_off, 4U);
  EXPECT_EQ(wrong_saves, 0);
}

TEST_F(Recovery, ErrorsFarApartDoNotAddUp) {
  settings.checkpoint_interval = 50;
  fault = [next = 75U](std::uint32_t iteration, Residue&) mutable {
    return Health{iteration == next && (next += 100) != 0 ? 0.45F : 0};
  };
  EXPECT_EQ(errors_on_the_way_to_the_result(), ErrorCounts{.round_off = 5});
}

TEST_F(Recovery, DegenerateResiduesAreNeverReportedSavedOrPrime) {
  for (const Exponent exponent : {523, 521}) {
    p = exponent;
    for (const std::uint32_t at : {150U, 200U, 333U, p - 4, p - 3, p - 2}) {
      for (const int value : {0, 2, -2, -1}) {
        if (p == 521 && at == p - 2 && value == 0) continue;  // the right one
        fail_at(at, 1, becomes(Residue(p, value).shifted(true_state(p, at).shift)));
        EXPECT_EQ(errors_on_the_way_to_the_result(), ErrorCounts{.zeroed = 1}) << at << value;
      }
    }
    EXPECT_EQ(evidence.empty(), p == 523);
    for (const Report& report : std::exchange(reports, {})) {
      EXPECT_EQ(report.res64, plain_lucas_lehmer(p, report.iteration).res64());
    }
  }
  EXPECT_EQ(wrong_saves, 0);
}

TEST_F(Recovery, APrimeIsNotLostInItsLastIteration) {
  p = 521;
  fail_at(p - 2, 1, becomes({p, 12345}));
  EXPECT_EQ(errors_on_the_way_to_the_result(), ErrorCounts{.zeroed = 1});
}

TEST_F(Recovery, AStoredZeroIsNoProof) {
  TestState zero = true_state(p, p - 2);
  zero.residue = {p, 0};
  stored = {true_state(p, 400)};
  EXPECT_EQ(errors_on_the_way_to_the_result(zero), ErrorCounts{.zeroed = 1});
  EXPECT_EQ(rollbacks, Numbers{400});

  p = 521;
  stored = {true_state(p, 400), true_state(p, p - 3)};
  EXPECT_EQ(errors_on_the_way_to_the_result(true_state(p, p - 2)), ErrorCounts{});
}

TEST_F(Recovery, TheLastJacobiCheckLeadsBackToTheLastThatPassed) {
  fail_at(450, 1, becomes(spoilt_for_jacobi(true_state(p, 450)).residue));
  EXPECT_EQ(errors_on_the_way_to_the_result(true_state(p, 100)), ErrorCounts{.jacobi = 1});
  EXPECT_EQ(rollbacks, Numbers{100});
  EXPECT_EQ(verified, (Numbers{100, 521}));
}

TEST_F(Recovery, AWrongCheckpointLeadsBackThroughTheStoredOnes) {
  stored = {true_state(p, 100), spoilt_for_jacobi(true_state(p, 200)), true_state(p, 400)};
  const ErrorCounts errors = errors_on_the_way_to_the_result(spoilt_for_jacobi(true_state(p, 300)));
  EXPECT_EQ(errors, ErrorCounts{.jacobi = 2});
  EXPECT_EQ(rollbacks, (Numbers{200, 100}));
  EXPECT_EQ(disproved, (Numbers{300, 200}));
}

TEST_F(Recovery, WithNothingStoredItLeadsBackToTheStartAndItsShift) {
  errors_on_the_way_to_the_result(spoilt_for_jacobi(true_state(p, p - 2)));
  EXPECT_EQ(rollbacks, Numbers{0});
}

TEST_F(Recovery, AJacobiFailureThatRepeatsIsBoundedToo) {
  fail_at(250, 100, becomes(spoilt_for_jacobi(true_state(p, 250)).residue));
  EXPECT_TRUE(contains(message_of<ArithmeticError>([&] { run(); }), "Jacobi"));
  EXPECT_EQ(lengths, (Numbers{3200, 3200, 3300, 3403}));
  EXPECT_TRUE(is_true(*last_saved));
}

TEST_F(Recovery, ADeviceThatFailsIsTriedAgainUntilItIsLost) {
  const auto fails = [](Residue&) -> Health { throw DeviceError("no luck"); };
  fail_at(250, 1, fails);
  EXPECT_EQ(errors_on_the_way_to_the_result(), ErrorCounts{.device = 1});
  fail_at(250, 100, fails);
  EXPECT_TRUE(contains(message_of<DeviceLost>([&] { run(); }), "no luck"));
  EXPECT_EQ(last_saved->errors, ErrorCounts{.device = 4});
}

TEST_F(Recovery, AStateThatChangesInMemoryGivesWayToTheNewestStoredOne) {
  stored = {true_state(p, 100), true_state(p, 150), true_state(p, 400)};
  fail_at(250, 1, [this](Residue&) {
    auto& kept = const_cast<TestState&>(*last_saved);
    kept.residue = flipped(kept.residue, 70);
    return Health{0.45F};
  });
  EXPECT_EQ(errors_on_the_way_to_the_result(), ErrorCounts{.round_off = 1});
  EXPECT_EQ(rollbacks, Numbers{150});
  EXPECT_EQ(wrong_saves, 0);
}

// The host finds that out on its own thread, so the driver hears of it at the next save or the end.
TEST(DamagedSaves, AreCountedAndMadeUpFor) {
  struct Host : RecordingHost {
    bool last_save_was_damaged() override {
      return !saves.empty() && saves.back() == damaged && std::exchange(damaged, 0) != 0;
    }
    std::uint32_t damaged = 0;
  };
  for (const std::uint32_t iteration : {200, 521}) {
    Host host;
    host.damaged = iteration;
    const auto [state, is_result] = host.run();
    EXPECT_TRUE(is_result && is_true(*state));
    EXPECT_EQ(state->errors, ErrorCounts{.checksum = 1});
    EXPECT_EQ(std::ranges::count(host.saves, iteration), 2);
  }
}

// Flips that get past the exact check: one in millions does, and so may a fault of the program.
int wrong_results_of_silent_flips(bool paranoid) {
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < 200; ++trial) {
    RecordingHost host;
    host.settings.paranoid = paranoid;
    const mpz_class bit = mpz_class(1) << random() % host.p;
    host.fail_at(1 + random() % (host.p - 2), 1, [&](Residue& residue) {
      residue = {host.p, residue.value() ^ bit};
      return Health{};
    });
    if (!is_true(*host.run().state)) ++wrong;
    if (paranoid) wrong += host.wrong_saves;
  }
  return wrong;
}

TEST(SilentFlips, HalfAreCaughtByJacobi) {
  EXPECT_NEAR(wrong_results_of_silent_flips(false), 100, 25);
}

TEST(SilentFlips, AllAreCaughtByParanoid) { EXPECT_EQ(wrong_results_of_silent_flips(true), 0); }

}  // namespace
}  // namespace lehmer::recovery_test
