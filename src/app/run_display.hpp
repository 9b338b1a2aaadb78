// Tells the user how a test is going.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "app/card_reporter.hpp"
#include "app/console.hpp"
#include "app/report_line.hpp"
#include "app/settings.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "engine/choice/cudalucas_lengths.hpp"
#include "kinds/ll/kind.hpp"
#include "platform/platform.hpp"
#include "run/run.hpp"

namespace lehmer {

class RunDisplay final : public RunObserver {
 public:
  enum class Detail { course, verdict };

  RunDisplay(Console& console, const LiveSettings& settings, const TestSpec& spec,
             Detail detail = Detail::course)
      : console_(console), settings_(settings), spec_(spec), is_brief_(detail == Detail::verdict) {}
  RunDisplay(const RunDisplay&) = delete;
  RunDisplay& operator=(const RunDisplay&) = delete;
  ~RunDisplay() override {
    try {
      left_card();
    } catch (const std::exception&) {
      return;  // for lack of memory, which ends the run
    }
  }

  // Once it has finished.
  [[nodiscard]] const std::optional<Result>& result() const { return result_; }
  [[nodiscard]] const Event& result_event() const { return result_event_; }

  void left_card() { card_.left(); }

  void started(const TestState& state, const Engine& engine, const Gpu* gpu) override {
    card_.started(gpu);
    if (is_brief_) return;
    note_unused_settings(engine, gpu);
    const auto device = device_name(gpu);
    const auto pci_bus_id = gpu != nullptr ? gpu->pci_bus_id : "";
    fft_length_ = engine.fft_length();
    reported_iteration_ = state.iteration;
    auto text = state.iteration == 0
                    ? fmt::format("Testing M{}", exponent_)
                    : fmt::format("Resuming M{} at iteration {}", exponent_, state.iteration);
    if (spec_.kind != &ll_kind) text += fmt::format(" ({})", spec_.kind->name);
    if (!counts_squarings_) text = fmt::format("{} of M{}", spec_.kind->name, exponent_);
    text += " on " + device + (pci_bus_id.empty() ? "" : " (PCI " + pci_bus_id + ")");
    text += fmt::format(": {} engine", engine.name());
    if (fft_length_) {
      text += fmt::format(", FFT length {} ({:.2f} bits a word)", length_text(fft_length_),
                          1.0 * exponent_ / *fft_length_);
    }
    if (counts_squarings_) text += fmt::format(", shift {}", state.shift);
    if (settings_.get().test.paranoid && spec_.kind == &ll_kind) text += ", every iteration twice";
    console_.report({"start",
                     text,
                     {{"exponent", exponent_},
                      {"iteration", state.iteration},
                      {"engine", std::string(engine.name())},
                      {"fft-length", fft_length_.value_or(0)},
                      {"device", device},
                      {"pci-bus-id", pci_bus_id},
                      {"shift", state.shift},
                      {"test", std::string(spec_.kind->name)}}});
  }

  void advanced(const LiveProgress& progress) override {
    card_.advanced(progress);
    if (since_bar_.seconds() < 0.1) return;
    since_bar_ = {};
    const std::uint32_t iteration = progress.iteration;
    const double pace = progress.seconds_per_iteration;
    auto text = fmt::format("{:5.2f}%  {} left", 100 * fraction_done(iteration),
                            duration_text(pace * (last_iteration_ - iteration)));
    if (counts_squarings_) text += fmt::format("  {:.1f} us/iter", 1e6 * pace);
    console_.show_bar(fmt::format("M{}", exponent_), fraction_done(iteration), text);
  }

  void restart_estimate() override { estimate_seconds_ = estimate_iterations_ = 0; }

  void reported(const Report& report) override {
    card_.reported(report.round_off);
    if (is_brief_) return;
    const double seconds_left = report.seconds_per_iteration * (last_iteration_ - report.iteration);
    const double microseconds = 1e6 * report.seconds_per_iteration;
    Event event{
        "progress",
        fmt::format(
            "M{}  iteration {} ({:.2f}%)  res64 {}  FFT {}  round-off {:.4f}  {:.1f} us/iter"
            "  {} left",
            exponent_, report.iteration, 100 * fraction_done(report.iteration),
            res64_text(report.res64), length_text(fft_length_), report.round_off, microseconds,
            duration_text(seconds_left)),
        {{"exponent", exponent_},
         {"iteration", report.iteration},
         {"res64", res64_text(report.res64)},
         {"fft-length", fft_length_.value_or(0)},
         {"round-off", report.round_off},
         {"us-per-iteration", microseconds},
         {"seconds-left", seconds_left}}};
    if (const auto style = settings_.get().output) {
      report_in_style(*style, report, std::move(event));
    } else {
      console_.progress(event);
    }
    reported_iteration_ = report.iteration;
  }

  void rolled_back(const Rollback& rollback) override {
    card_.rolled_back(rollback);
    console_.warn(fmt::format("M{}: {} by {}; going back to {}{}", exponent_, rollback.cause,
                              place_text(rollback.failed_by_iteration),
                              place_text(rollback.back_to_iteration),
                              rollback.longer_fft ? " with a longer FFT" : ""));
  }

  void verified(std::uint32_t iteration, double seconds) override {
    if (is_brief_) return;
    console_.progress({lower_case(spec_.kind->check),
                       fmt::format("M{}  iteration {} passed the {} check in {:.1f} s", exponent_,
                                   iteration, spec_.kind->check, seconds),
                       {{"exponent", exponent_}, {"iteration", iteration}, {"seconds", seconds}}});
  }

  void stopped(const TestState& state, const fs::path& checkpoint) override {
    console_.report(
        {"stop",
         fmt::format("M{} stopped at {}, res64 {}; {}", exponent_, place_text(state.iteration),
                     res64_text(state.res64()),
                     checkpoint.empty() ? "not saved" : "saved in " + checkpoint.string()),
         {{"exponent", exponent_},
          {"iteration", state.iteration},
          {"res64", res64_text(state.res64())},
          {"fft-length", fft_length_.value_or(0)},
          {"checkpoint", checkpoint.string()}}});
  }

  void paused() override {
    left_card();
    console_.report({"pause",
                     fmt::format("M{} is paused, until: lehmer --resume", exponent_),
                     {{"exponent", exponent_}}});
  }

  void finished(const Result& result) override {
    card_.finished();
    result_ = result;
    if (result.is_for_nobody) return console_.notice(verdict_text(result));
    Event event{"result", verdict_text(result), {{"exponent", exponent_}}};
    auto& fields = event.fields;
    if (result.status.empty()) {
      fields.emplace_back(spec_.kind->mark_key, result.mark());
    } else {
      fields.emplace_back("status", std::string(result.status));
      fields.emplace_back("res64", res64_text(result.res64));
    }
    if (const auto factors = result.findings.find("factors"); factors != result.findings.end()) {
      fields.emplace_back(
          "factors", fmt::format("{}", fmt::join(factors->get<std::vector<std::string>>(), ",")));
    }
    fields.insert(fields.end(), {{"fft-length", fft_length_.value_or(0)},
                                 {"shift", result.shift},
                                 {"error-code", error_code(result.errors)},
                                 {"seconds", result.seconds},
                                 {"test", std::string(spec_.kind->name)}});
    if (!result.factors.empty()) fields.emplace_back("known-factors", factor_list(result.factors));
    if (result.factors.empty() && (result.is_prime() || result.status == "C")) {
      fields.emplace_back("digits", digit_count(exponent_));
      if (result.is_prime() || !is_brief_) console_.heading(verdict_in_words(result));
    }
    console_.report(event);
    result_event_ = std::move(event);
  }

  void recorded() override {
    if (!result_event_.kind.empty()) console_.say({Message::Form::recorded, result_event_});
  }

 private:
  [[nodiscard]] std::string verdict_in_words(const Result& result) const {
    const char* verdict = !result.is_prime()       ? "not prime"
                          : spec_.kind == &ll_kind ? "prime"
                                                   : "probably prime";
    const auto digits = digit_count(exponent_);
    return fmt::format("2^{} - 1 is {}. It has {} digit{}.", exponent_, verdict, digits,
                       digits == 1 ? "" : "s");
  }

  [[nodiscard]] double fraction_done(std::uint32_t iteration) const {
    return 1.0 * iteration / last_iteration_;
  }

  [[nodiscard]] std::string place_text(std::uint32_t iteration) const {
    return counts_squarings_ ? fmt::format("iteration {}", iteration)
                             : fmt::format("{:.2f}%", 100 * fraction_done(iteration));
  }

  void note_unused_settings(const Engine& engine, const Gpu* gpu) {
    const Settings settings = settings_.get();
    if (settings.test.paranoid && spec_.kind != &ll_kind) {
      console_.notice_once(
          fmt::format("--paranoid has no effect where the {} check covers every iteration.",
                      spec_.kind->check));
    }
    auto names = settings.meaningless;
    if (gpu == nullptr) {
      names.insert(names.end(), settings.gpu_only.begin(), settings.gpu_only.end());
    } else {
      const auto note_file = [&](const fs::path& file) {
        if (std::error_code absent; exists(file, absent)) names.push_back(file.string());
      };
      if (!engine_row(engine_named(engine.name()).value()).takes_listed_lengths)
        note_file(cudalucas_length_file(gpu->name));
      note_file(gpu->name + " threads.txt");
    }
    if (names.empty()) return;
    console_.notice_once(
        fmt::format("No effect on the {} engine: {}.", engine.name(), fmt::join(names, ", ")));
  }

  void report_in_style(const OutputStyle& style, const Report& report, Event event) {
    const auto iterations = report.iteration - reported_iteration_;
    const double seconds = iterations * report.seconds_per_iteration;
    estimate_seconds_ += seconds;
    estimate_iterations_ += iterations;
    fading_round_off_ = std::max<double>(
        report.round_off, fading_round_off_ * settings_.get().error_reset_percent / 100);
    event.text = report_line(style, {.local_time = platform::local_time(std::time(nullptr)),
                                     .exponent = exponent_,
                                     .iteration = report.iteration,
                                     .last_iteration = spec_.last_iteration(),
                                     .shift = report.shift,
                                     .fft_length = fft_length_.value_or(0),
                                     .res64 = report.res64,
                                     .round_off = fading_round_off_,
                                     .seconds_per_iteration = report.seconds_per_iteration,
                                     .seconds_since_report = seconds,
                                     .seconds_left = estimate_seconds_ / estimate_iterations_ *
                                                     (last_iteration_ - report.iteration)});
    if (is_header_due(style, styled_reports_++)) console_.heading(style.header);
    console_.report(event);
  }

  Console& console_;
  const LiveSettings& settings_;
  TestSpec spec_;
  bool is_brief_;
  Exponent exponent_ = spec_.exponent;
  CardReporter card_{console_, exponent_, spec_.kind->counts_squarings};
  std::optional<Result> result_;
  Event result_event_;
  bool counts_squarings_ = spec_.kind->counts_squarings;
  // Where this run will end.
  std::uint32_t last_iteration_ =
      std::min(spec_.last_iteration(), settings_.get().test.stop_iteration);
  FftLength fft_length_;
  Stopwatch since_bar_;

  // CUDALucas's lines estimate from the mean pace, and show a round-off that fades.
  std::uint32_t reported_iteration_ = 0;
  std::uint32_t styled_reports_ = 0;
  double estimate_seconds_ = 0;
  double estimate_iterations_ = 0;
  double fading_round_off_ = 0;
};

}  // namespace lehmer
