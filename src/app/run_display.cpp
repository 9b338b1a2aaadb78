#include "app/run_display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/report_line.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"

namespace lehmer {

void TestDisplay::started(const TestState& state, const Engine& engine, const std::string& device,
                          const std::string& pci_bus_id) {
  fft_length_ = engine.fft_length();
  iteration_ = reported_iteration_ = state.iteration;
  auto text = state.iteration == 0
                  ? fmt::format("Testing M{}", exponent_)
                  : fmt::format("Resuming M{} at iteration {}", exponent_, state.iteration);
  if (spec_.kind != TestKind::ll) text += fmt::format(" ({})", kind_name(spec_.kind));
  text += " on " + device + (pci_bus_id.empty() ? "" : " (PCI " + pci_bus_id + ")");
  text += fmt::format(": {} engine", engine.name());
  if (fft_length_ != 0) {
    text += fmt::format(", FFT length {} ({:.2f} bits a word)", length_text(fft_length_),
                        1.0 * exponent_ / fft_length_);
  }
  text += fmt::format(", shift {}", state.shift);
  if (settings_.test.paranoid && spec_.kind == TestKind::ll) text += ", every iteration twice";
  console_.report({"start",
                   text,
                   {{"exponent", exponent_},
                    {"iteration", state.iteration},
                    {"engine", std::string(engine.name())},
                    {"fft-length", fft_length_},
                    {"device", device},
                    {"pci-bus-id", pci_bus_id},
                    {"shift", state.shift},
                    {"test", std::string(kind_name(spec_.kind))}}});
}

void TestDisplay::advanced(std::uint32_t iteration, double seconds_per_iteration) {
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
  const double pace = recent_pace();
  console_.show_bar(fmt::format("M{}", exponent_), fraction_done(iteration),
                    fmt::format("{:5.2f}%  {} left  {:.1f} us/iter", 100 * fraction_done(iteration),
                                duration_text(pace * (last_iteration_ - iteration)), 1e6 * pace));
}

void TestDisplay::reported(const Report& report) {
  const double seconds_left = report.seconds_per_iteration * (last_iteration_ - report.iteration);
  const double microseconds = 1e6 * report.seconds_per_iteration;
  Event event{
      "progress",
      fmt::format("M{}  iteration {} ({:.2f}%)  res64 {}  FFT {}  round-off {:.4f}  {:.1f} us/iter"
                  "  {} left",
                  exponent_, report.iteration, 100 * fraction_done(report.iteration),
                  res64_text(report.res64), length_text(fft_length_), report.round_off,
                  microseconds, duration_text(seconds_left)),
      {{"exponent", exponent_},
       {"iteration", report.iteration},
       {"res64", res64_text(report.res64)},
       {"fft-length", fft_length_},
       {"round-off", report.round_off},
       {"us-per-iteration", microseconds},
       {"seconds-left", seconds_left}}};
  if (settings_.output) {
    report_in_style(*settings_.output, report, std::move(event));
  } else {
    console_.progress(event);
  }
  reported_iteration_ = report.iteration;
}

void TestDisplay::report_in_style(const OutputStyle& style, const Report& report, Event event) {
  const auto iterations = report.iteration - reported_iteration_;
  const double seconds = iterations * report.seconds_per_iteration;
  estimate_seconds_ += seconds;
  estimate_iterations_ += iterations;
  fading_round_off_ =
      std::max<double>(report.round_off, fading_round_off_ * settings_.error_reset_percent / 100);
  event.text = report_line(style, {.local_time = platform::local_time(std::time(nullptr)),
                                   .exponent = exponent_,
                                   .iteration = report.iteration,
                                   .last_iteration = spec_.last_iteration(),
                                   .shift = report.shift,
                                   .fft_length = fft_length_,
                                   .res64 = report.res64,
                                   .round_off = fading_round_off_,
                                   .seconds_per_iteration = report.seconds_per_iteration,
                                   .seconds_since_report = seconds,
                                   .seconds_left = estimate_seconds_ / estimate_iterations_ *
                                                   (last_iteration_ - report.iteration)});
  if (is_header_due(style, styled_reports_++)) console_.heading(style.header);
  console_.report(event);
}

void TestDisplay::restart_estimate() {
  estimate_seconds_ = estimate_iterations_ = recent_seconds_ = recent_iterations_ = 0;
}

void TestDisplay::rolled_back(const Rollback& rollback) {
  console_.warn(fmt::format("M{}: {} by iteration {}; going back to iteration {}{}", exponent_,
                            rollback.cause, rollback.failed_by_iteration,
                            rollback.back_to_iteration,
                            rollback.longer_fft ? " with a longer FFT" : ""));
}

void TestDisplay::verified(std::uint32_t iteration, double seconds) {
  const bool is_ll = spec_.kind == TestKind::ll;
  console_.progress({is_ll ? "jacobi" : "gerbicz",
                     fmt::format("M{}  iteration {} passed the {} check in {:.1f} s", exponent_,
                                 iteration, is_ll ? "Jacobi" : "Gerbicz", seconds),
                     {{"exponent", exponent_}, {"iteration", iteration}, {"seconds", seconds}}});
}

void TestDisplay::stopped(const TestState& state, const std::filesystem::path& checkpoint) {
  console_.report({"stop",
                   fmt::format("M{} stopped at iteration {}, res64 {}; saved in {}", exponent_,
                               state.iteration, res64_text(state.res64()), checkpoint.string()),
                   {{"exponent", exponent_},
                    {"iteration", state.iteration},
                    {"res64", res64_text(state.res64())},
                    {"fft-length", fft_length_},
                    {"checkpoint", checkpoint.string()}}});
}

void TestDisplay::finished(const Result& result) {
  Event event{"result", verdict_text(result), {{"exponent", exponent_}}};
  auto& fields = event.fields;
  if (spec_.kind == TestKind::cert) {
    fields.emplace_back("sha3-hash", result.sha3_hash);
  } else {
    fields.emplace_back("status", result.is_prime ? "P" : "C");
    fields.emplace_back("res64", res64_text(result.res64));
  }
  fields.insert(fields.end(), {{"fft-length", fft_length_},
                               {"shift", result.shift},
                               {"error-code", error_code(result.errors)},
                               {"seconds", result.seconds},
                               {"test", std::string(kind_name(spec_.kind))}});
  console_.report(event);
}

double TestDisplay::fraction_done(std::uint32_t iteration) const {
  return 1.0 * iteration / last_iteration_;
}

}  // namespace lehmer
