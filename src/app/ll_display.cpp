#include "app/ll_display.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "work/result.hpp"

namespace lehmer {

void LlDisplay::started(const LlState& state, const Engine& engine, const std::string& device) {
  fft_length_ = engine.fft_length();
  iteration_ = state.iteration;
  auto text = state.iteration == 0
                  ? fmt::format("Testing M{}", exponent_)
                  : fmt::format("Resuming M{} at iteration {}", exponent_, state.iteration);
  text += fmt::format(" on {}: {} engine", device, engine.name());
  if (fft_length_ != 0) {
    text += fmt::format(", FFT length {} ({:.2f} bits a word)", length_text(fft_length_),
                        1.0 * exponent_ / fft_length_);
  }
  console_.report({"start",
                   fmt::format("{}, shift {}", text, state.shift),
                   {{"exponent", exponent_},
                    {"iteration", state.iteration},
                    {"engine", std::string(engine.name())},
                    {"fft-length", fft_length_},
                    {"device", device},
                    {"shift", state.shift}}});
}

void LlDisplay::advanced(std::uint32_t iteration, double seconds_per_iteration) {
  constexpr double memory_seconds = 3;
  constexpr double redraw_seconds = 0.1;
  const auto iterations = iteration - std::exchange(iteration_, iteration);
  const double seconds = iterations * seconds_per_iteration;
  const double kept = std::exp(-seconds / memory_seconds);
  recent_seconds_ = kept * recent_seconds_ + seconds;
  recent_iterations_ = kept * recent_iterations_ + iterations;

  seconds_undrawn_ += seconds;
  if (seconds_undrawn_ < redraw_seconds) return;
  seconds_undrawn_ = 0;
  const double pace = recent_seconds_ / recent_iterations_;
  console_.show_bar(fmt::format("M{}", exponent_), fraction_done(iteration),
                    fmt::format("{:5.2f}%  {} left  {:.1f} us/iter", 100 * fraction_done(iteration),
                                duration_text(pace * (last_iteration_ - iteration)), 1e6 * pace));
}

void LlDisplay::reported(const LlReport& report) {
  const double seconds_left = report.seconds_per_iteration * (last_iteration_ - report.iteration);
  const double microseconds = 1e6 * report.seconds_per_iteration;
  console_.progress(
      {"progress",
       fmt::format("M{}  iteration {} ({:.2f}%)  res64 {}  FFT {}  round-off {:.4f}  {:.1f} us/iter"
                   "  {} left",
                   exponent_, report.iteration, 100 * fraction_done(report.iteration),
                   res64_text(report.res64), length_text(fft_length_), report.round_off.max,
                   microseconds, duration_text(seconds_left)),
       {{"exponent", exponent_},
        {"iteration", report.iteration},
        {"res64", res64_text(report.res64)},
        {"fft-length", fft_length_},
        {"round-off", report.round_off.max},
        {"us-per-iteration", microseconds},
        {"seconds-left", seconds_left}}});
}

void LlDisplay::rolled_back(const LlRollback& rollback) {
  const auto fault = std::isfinite(rollback.round_off.max)
                         ? fmt::format("round-off {:.4f}", rollback.round_off.max)
                         : "a value that is too large or not a number";
  console_.warn(fmt::format("{} by iteration {}; going back to iteration {}{}", fault,
                            rollback.failed_by_iteration, rollback.back_to_iteration,
                            rollback.longer_fft ? " with a longer FFT" : ""));
}

void LlDisplay::stopped(const LlState& state, const std::filesystem::path& checkpoint) {
  console_.report({"stop",
                   fmt::format("M{} stopped at iteration {}, res64 {}; saved in {}", exponent_,
                               state.iteration, res64_text(state.res64()), checkpoint.string()),
                   {{"exponent", exponent_},
                    {"iteration", state.iteration},
                    {"res64", res64_text(state.res64())},
                    {"fft-length", fft_length_},
                    {"checkpoint", checkpoint.string()}}});
}

void LlDisplay::finished(const LlState& state) {
  console_.report({"result",
                   verdict_text(state),
                   {{"exponent", exponent_},
                    {"status", state.proves_prime() ? "P" : "C"},
                    {"res64", res64_text(state.proves_prime() ? 0 : state.res64())},
                    {"fft-length", fft_length_},
                    {"shift", state.shift},
                    {"error-code", error_code(state.errors)},
                    {"seconds", state.seconds}}});
}

double LlDisplay::fraction_done(std::uint32_t iteration) const {
  return 1.0 * iteration / last_iteration_;
}

}  // namespace lehmer
