// Arithmetic on an engine apart from a test's own iterations: checks and verdicts. Every
// value that comes out has passed the engine's checks, and a request to stop is met within a batch.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/errors.hpp"
#include "base/stop.hpp"
#include "engine/engine.hpp"
#include "run/batch_sizer.hpp"

namespace lehmer {

// Operations throw Fault, DeviceError or Interrupted.
class Calculator {
 public:
  Calculator(Engine& engine, StopToken stop);

  Reg new_reg() { return engine_.new_reg(); }
  void load(Reg x, const Residue& value);
  Residue value(Reg x);
  void copy(Reg x, Reg y) { engine_.copy(x, y); }

  // x <- x y
  void multiply(Reg x, Reg y);

  // x <- x^power, for power >= 1
  void raise(Reg x, const mpz_class& power);

  // x <- x^(2^count)
  void square(Reg x, std::uint32_t count);

  // One batch of the same, whatever has been requested. Returns how many squarings it had.
  std::uint32_t square_some(Reg x, std::uint32_t most);

  [[nodiscard]] bool stop_requested() const { return stop_(); }
  void stop_if_requested() const;

 private:
  Engine& engine_;
  StopToken stop_;
  Multiplicand factor_;
  BatchSizer batches_;
};

// Where a calculation gets its engines.
struct EngineSource {
  std::function<std::unique_ptr<Engine>(std::uint32_t min_fft_length)> make_engine;
  StopToken stop;
  Warn warn;
  std::uint32_t min_fft_length = 0;
};

// Runs `job`, and after a fault again on a new engine, as a test does. `progress` is any count that
// grows as the job gets further, and keeps what a failed try achieved. If nothing helps, throws
// ArithmeticError or DeviceLost. OutOfDeviceMemory is passed on.
void calculate(
    const EngineSource& engines, const std::function<void(Calculator&)>& job,
    const std::function<std::uint32_t()>& progress = [] { return 0; });

// x^(2^count), by `calculate`.
Residue squared(Residue x, std::uint32_t count, const EngineSource& engines);

}  // namespace lehmer
