// The Lucas-Lehmer test: 2^p - 1 is prime if and only if s_(p-2) = 0.
// This runs the iterations on any engine, and decides when to report, save and go back.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

#include "engine/engine.hpp"
#include "work/ll_state.hpp"

namespace lehmer {

// The host may change these between two batches, except for the stop iteration.
struct LlSettings {
  std::uint32_t report_interval = 10'000;
  std::uint32_t checkpoint_interval = 100'000;
  double max_seconds_unsaved = 600;
  std::uint32_t stop_iteration = std::numeric_limits<std::uint32_t>::max();
  float round_off_limit = RoundOff::default_limit;
  std::uint32_t max_batch = std::numeric_limits<std::uint32_t>::max();
};

// The run since the previous report.
struct LlReport {
  std::uint32_t iteration;
  std::uint64_t res64;
  RoundOff round_off;
  double seconds_per_iteration;
  std::uint32_t shift;
};

struct LlRollback {
  std::uint32_t failed_by_iteration;
  std::uint32_t back_to_iteration;
  RoundOff round_off;
  bool longer_fft;
};

// The test's surroundings. Only states and residues that passed the checks get here.
class LlHost {
 public:
  virtual ~LlHost() = default;

  virtual std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) = 0;
  virtual bool stop_requested() = 0;

  // Must not wait for the disk.
  virtual void save(std::shared_ptr<const LlState> state) = 0;

  virtual void on_start(const LlState& state, const Engine& engine) = 0;
  virtual void on_batch(std::uint32_t iteration, double seconds_per_iteration) = 0;
  virtual void on_report(const LlReport& report) = 0;
  virtual void on_rollback(const LlRollback& rollback) = 0;
};

// Runs to the last iteration, the stop iteration or a request to stop, and returns the state there,
// which it has passed to `save` if it is new. After excess round-off it goes back to the last saved
// state, first with the same FFT length and then with longer ones; if those fail too, it throws
// ArithmeticError.
std::shared_ptr<const LlState> run_lucas_lehmer(LlState state, const LlSettings& settings,
                                                LlHost& host);

}  // namespace lehmer
