#include "run/calculator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "run/recovery.hpp"

namespace lehmer {

Calculator::Calculator(Engine& engine, StopToken stop)
    : engine_(engine), stop_(std::move(stop)), factor_(engine.new_multiplicand()) {}

void Calculator::load(Reg x, const Residue& value) {
  stop_if_requested();
  engine_.load(x, value);
}

Residue Calculator::value(Reg x) {
  Residue result = engine_.store(x);
  require_sound(engine_.finish(), Health::round_off_limit);
  return result;
}

void Calculator::multiply(Reg x, Reg y) {
  engine_.prepare(factor_, y);
  engine_.mul(x, factor_);
}

// From the top bit down. The squarings between two set bits go in one call, which is quicker.
void Calculator::raise(Reg x, const mpz_class& power) {
  engine_.prepare(factor_, x);
  std::uint32_t squarings = 0;
  for (auto bit = mpz_sizeinbase(power.get_mpz_t(), 2) - 1; bit-- > 0;) {
    ++squarings;
    if (mpz_tstbit(power.get_mpz_t(), bit) == 0) continue;
    stop_if_requested();
    engine_.square(x, std::exchange(squarings, 0), Step::plain());
    engine_.mul(x, factor_);
  }
  engine_.square(x, squarings, Step::plain());
  require_sound(engine_.finish(), Health::round_off_limit);
}

void Calculator::square(Reg x, std::uint32_t count) {
  while (count != 0) {
    stop_if_requested();
    count -= square_some(x, count);
  }
}

std::uint32_t Calculator::square_some(Reg x, std::uint32_t most) {
  const std::uint32_t count = std::min(most, batches_.next());
  const Stopwatch stopwatch;
  engine_.square(x, count, Step::plain());
  require_sound(engine_.finish(), Health::round_off_limit);
  batches_.record(count, stopwatch.seconds());
  return count;
}

void Calculator::stop_if_requested() const {
  if (stop_()) throw Interrupted("Stopped on request.");
}

void calculate(const EngineSource& engines, const std::function<void(Calculator&)>& job,
               const std::function<std::uint32_t()>& progress) {
  Retries retries;
  std::uint32_t min_fft_length = engines.min_fft_length;
  for (bool first = true;; first = false) {
    std::unique_ptr<Engine> engine;
    try {
      engine = engines.make_engine(min_fft_length);
      Calculator calculator(*engine, engines.stop);
      return job(calculator);
    } catch (const OutOfDeviceMemory&) {
      throw;
    } catch (const Error&) {
      if (first && !engine) throw;
      retries.passed(progress());
      const Setback setback =
          engine ? retries.after_exception(Retries::Stage::computing, progress() + 1,
                                           longer_than(*engine))
                 : retries.after_exception(Retries::Stage::making_engine, progress() + 1, {});
      setback.end_if_hopeless();
      min_fft_length = setback.min_fft_length.value_or(min_fft_length);
      engines.warn(fmt::format("{}; trying again{}", setback.cause,
                               setback.min_fft_length ? " with a longer FFT" : ""));
    }
  }
}

Residue squared(Residue x, std::uint32_t count, const EngineSource& engines) {
  calculate(engines, [&](Calculator& calculator) {
    const Reg reg = calculator.new_reg();
    calculator.load(reg, x);
    calculator.square(reg, count);
    x = calculator.value(reg);
  });
  return x;
}

}  // namespace lehmer
