// The driver on a FaultyEngine, with a record of all that it tells its host.
#pragma once

#include <vector>

#include "kinds/ll/checks.hpp"
#include "kinds/ll/kind.hpp"
#include "support/faulty_engine.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"
#include "support/quiet_host.hpp"

namespace lehmer {

using Numbers = std::vector<std::uint32_t>;

inline TestState true_state(Exponent p, std::uint32_t iteration, std::uint32_t first_shift = 99) {
  const std::uint32_t shift = shift_after(p, first_shift % p, iteration);
  return {.residue = plain_lucas_lehmer(p, iteration).shifted(shift),
          .shift = shift,
          .iteration = iteration,
          .kind = &ll_kind};
}

inline bool is_true(const TestState& state) {
  return state.residue ==
         plain_lucas_lehmer(state.exponent(), state.iteration).shifted(state.shift);
}

inline TestState spoilt_for_jacobi(TestState state) {
  while (passes_jacobi(state)) state.residue = {state.exponent(), state.residue.value() + 1};
  return state;
}

struct RecordingHost : QuietHost {
  TestOutcome run() { return run(true_state(p, 0)); }
  TestOutcome run(TestState state) { return run_lucas_lehmer(std::move(state), settings, *this); }

  // The next `times` that the iteration is reached.
  void fail_at(std::uint32_t at, int times, const std::function<Health(Residue&)>& spoil) {
    fault = [=](std::uint32_t iteration, Residue& residue) mutable {
      return iteration == at && times-- > 0 ? spoil(residue) : Health{0.25F};
    };
  }

  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override {
    lengths.push_back(std::max(min_fft_length, 3200U));
    auto made = std::make_unique<FaultyEngine>(p, lengths.back(), std::ref(fault));
    engine = made.get();
    return made;
  }
  bool stop_requested() override { return position >= stop_at; }
  void save(std::shared_ptr<const TestState> state) override {
    saves.push_back(state->iteration);
    if (!is_true(*state)) ++wrong_saves;
    last_saved = std::move(state);
  }
  void save_verified(std::shared_ptr<const TestState> state) override {
    verified.push_back(state->iteration);
  }
  void save_evidence(const TestState& decisive, const TestState& earlier) override {
    EXPECT_TRUE(is_true(decisive));
    evidence = {earlier.iteration, decisive.iteration};
  }
  std::vector<TestState> stored_states(const TestState& /*found*/) override { return stored; }
  void on_disproved(std::uint32_t iteration) override { disproved.push_back(iteration); }
  void on_start(const TestState& state, const Engine& /*engine*/) override {
    engine->start_at(position = state.iteration);
  }
  void on_batch(std::uint32_t iteration, double /*seconds*/) override { position = iteration; }
  void on_report(const Report& report) override { reports.push_back(report); }
  void on_rollback(const Rollback& rollback) override {
    rollbacks.push_back(rollback.back_to_iteration);
  }

  Exponent p = 523;
  TestSettings settings{.report_interval = 150, .checkpoint_interval = 200};
  std::uint32_t stop_at = ~0U;
  FaultyEngine::Fault fault = [](std::uint32_t, Residue&) { return Health{0.25F}; };
  std::vector<TestState> stored;

  FaultyEngine* engine = nullptr;
  std::uint32_t position = 0;
  Numbers lengths, saves, verified, evidence, disproved, rollbacks;
  std::vector<Report> reports;
  int wrong_saves = 0;
  std::shared_ptr<const TestState> last_saved;
};

struct Driver : testing::Test, RecordingHost {};

}  // namespace lehmer
