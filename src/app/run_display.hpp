// Tells the user how a test is going.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>

#include "app/console.hpp"
#include "app/settings.hpp"
#include "run/host.hpp"
#include "run/result.hpp"

namespace lehmer {

class TestDisplay {
 public:
  // The settings may change between two calls.
  TestDisplay(Console& console, const Settings& settings, const TestSpec& spec)
      : console_(console),
        settings_(settings),
        spec_(spec),
        exponent_(spec.exponent),
        last_iteration_(std::min(spec.last_iteration(), settings.test.stop_iteration)) {}

  // Seconds per iteration, once `advanced` has been called.
  [[nodiscard]] double recent_pace() const { return recent_seconds_ / recent_iterations_; }

  // Forgets the pace so far.
  void restart_estimate();

  void started(const TestState& state, const Engine& engine, const std::string& device,
               const std::string& pci_bus_id);
  void advanced(std::uint32_t iteration, double seconds_per_iteration);
  void reported(const Report& report);
  void rolled_back(const Rollback& rollback);
  void verified(std::uint32_t iteration, double seconds);
  void stopped(const TestState& state, const std::filesystem::path& checkpoint);
  void finished(const Result& result);

 private:
  [[nodiscard]] double fraction_done(std::uint32_t iteration) const;
  void report_in_style(const OutputStyle& style, const Report& report, Event event);

  Console& console_;
  const Settings& settings_;
  TestSpec spec_;
  Exponent exponent_;
  std::uint32_t last_iteration_;  // where this run will end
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
