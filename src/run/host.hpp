// What passes between a running test, of any kind, and its surroundings.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "run/state.hpp"

namespace lehmer {

// The host may change these between two batches, except for the stop iteration and `paranoid`.
struct TestSettings {
  static constexpr std::uint32_t by_the_clock = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t report_interval = 10'000;
  std::uint32_t checkpoint_interval = by_the_clock;
  double max_seconds_unsaved = 600;
  double seconds_between_checks = 600;  // of a slow check that goes by the clock
  std::uint32_t stop_iteration = std::numeric_limits<std::uint32_t>::max();
  float round_off_limit = Health::round_off_limit;
  std::uint32_t max_batch = std::numeric_limits<std::uint32_t>::max();
  bool paranoid = false;
};

// The run since the previous report.
struct Report {
  std::uint32_t iteration;
  std::uint64_t res64;
  float round_off;
  double seconds_per_iteration;
  std::uint32_t shift;
};

struct Rollback {
  std::string cause;  // a noun phrase
  std::uint32_t failed_by_iteration;
  std::uint32_t back_to_iteration;
  bool longer_fft;
};

// Only states and residues that passed the engine's checks get to this, or to the host.
class StateKeeper {
 public:
  virtual ~StateKeeper() = default;

  // Both write in the background. The second gets a saved state that has passed its kind's check.
  virtual void save(std::shared_ptr<const TestState> state) = 0;
  virtual void save_verified(std::shared_ptr<const TestState> state) = 0;

  // Waits for the last `save`. True, once, if that refused its state for DamagedMemory.
  virtual bool last_save_was_damaged() = 0;

  // For a prime, before its last state is saved: the state that decides, and a checkpoint before.
  virtual void save_evidence(const TestState& decisive, const TestState& earlier) = 0;

  // What is stored besides `found`, the state that the run starts from, in case that proves wrong.
  virtual std::vector<TestState> stored_states(const TestState& found) = 0;
};

class TestHost {
 public:
  virtual ~TestHost() = default;

  virtual std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) = 0;

  // The CPU engine needs none, so a host that has no other may leave this out.
  virtual std::unique_ptr<Engine> make_engine_with_headroom(std::uint32_t min_fft_length,
                                                            double /*bits*/) {
    return make_engine(min_fft_length);
  }

  virtual bool stop_requested() = 0;
  virtual StateKeeper& keeper() = 0;

  // The states that are stored for this iteration and later ones are wrong.
  virtual void on_disproved(std::uint32_t iteration) = 0;

  virtual void on_start(const TestState& state, const Engine& engine) = 0;
  virtual void on_batch(std::uint32_t iteration, double seconds_per_iteration) = 0;
  virtual void on_report(const Report& report) = 0;
  virtual void on_rollback(const Rollback& rollback) = 0;
  virtual void on_verified(std::uint32_t iteration, double check_seconds) = 0;

  // Once, if the last check is taking a while. The engine has been released.
  virtual void on_wait_for_verdict() = 0;
};

struct TestOutcome {
  std::shared_ptr<const TestState> state;  // passed to `save` if it is new
  bool is_result;                          // finished, and every check has passed
};

}  // namespace lehmer
