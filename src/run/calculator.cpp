#include "run/calculator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/stopwatch.hpp"
#include "run/recovery.hpp"

namespace lehmer {
namespace {

// Ends the job, or announces the next try and raises `min_fft_length` if the remedy asks for it.
void recover(const Workbench& bench, const Fault& fault, Retries::Remedy remedy,
             const Engine& engine, std::uint32_t& min_fft_length) {
  if (remedy == Retries::Remedy::give_up) throw persistent_fault(fault.what());
  const bool longer = remedy == Retries::Remedy::longer_fft && engine.fft_length() != 0;
  if (longer) min_fft_length = longer_than(engine);
  bench.warn(fmt::format("{}; trying again{}", fault.what(), longer ? " with a longer FFT" : ""));
}

}  // namespace

Calculator::Calculator(Engine& engine, std::function<bool()> stop_requested)
    : engine_(engine),
      stop_requested_(std::move(stop_requested)),
      factor_(engine.new_multiplicand()) {}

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
  if (stop_requested_()) throw Interrupted("Stopped on request.");
}

void calculate(const Workbench& bench, const std::function<void(Calculator&)>& job,
               const std::function<std::uint32_t()>& progress) {
  using Remedy = Retries::Remedy;
  Retries retries;
  const auto remedy_now = [&] {
    retries.passed(progress());
    return retries.after_fault_at(progress() + 1);
  };
  std::uint32_t min_fft_length = bench.min_fft_length;
  for (bool first = true;; first = false) {
    std::unique_ptr<Engine> engine;
    try {
      engine = bench.make_engine(min_fft_length);
      Calculator calculator(*engine, bench.stop_requested);
      return job(calculator);
    } catch (const Fault& fault) {
      recover(bench, fault, remedy_now(), *engine, min_fft_length);
    } catch (const DeviceLost&) {
      throw;
    } catch (const OutOfDeviceMemory&) {
      throw;
    } catch (const DeviceError& cause) {
      if (first && !engine) throw;
      if (!engine || remedy_now() == Remedy::give_up) throw gpu_lost(cause);
      bench.warn(fmt::format("{}; trying again", gpu_fault(cause).what()));
    }
  }
}

}  // namespace lehmer
