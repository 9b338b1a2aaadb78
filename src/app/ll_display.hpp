// Tells the user how a Lucas-Lehmer test is going.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "app/console.hpp"
#include "app/settings.hpp"
#include "drivers/lucas_lehmer.hpp"

namespace lehmer {

class LlDisplay {
 public:
  // `last_iteration` is where this run will end. The settings may change between two calls.
  LlDisplay(Console& console, const Settings& settings, Exponent exponent,
            std::uint32_t last_iteration)
      : console_(console),
        settings_(settings),
        exponent_(exponent),
        last_iteration_(last_iteration) {}

  // Seconds per iteration, once `advanced` has been called.
  [[nodiscard]] double recent_pace() const { return recent_seconds_ / recent_iterations_; }

  // Forgets the pace so far.
  void restart_estimate();

  void started(const LlState& state, const Engine& engine, const std::string& device);
  void advanced(std::uint32_t iteration, double seconds_per_iteration);
  void reported(const LlReport& report);
  void rolled_back(const LlRollback& rollback);
  void verified(std::uint32_t iteration, double seconds);
  void stopped(const LlState& state, const std::filesystem::path& checkpoint);
  void finished(const LlState& state);

 private:
  [[nodiscard]] double fraction_done(std::uint32_t iteration) const;
  void report_in_style(const OutputStyle& style, const LlReport& report, Event event);

  Console& console_;
  const Settings& settings_;
  Exponent exponent_;
  std::uint32_t last_iteration_;
  std::uint32_t fft_length_ = 0;

  // The pace of the last few seconds, for a bar that does not flicker.
  std::uint32_t iteration_ = 0;
  double recent_seconds_ = 0;
  double recent_iterations_ = 0;
  double seconds_undrawn_ = 0;

  // CUDALucas's lines estimate from the mean pace, and show a round-off that fades.
  std::uint32_t reported_iteration_ = 0;
  std::uint32_t styled_reports_ = 0;
  double estimate_seconds_ = 0;
  double estimate_iterations_ = 0;
  double fading_round_off_ = 0;
};

}  // namespace lehmer
