// Tells the user how a Lucas-Lehmer test is going.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "app/console.hpp"
#include "drivers/lucas_lehmer.hpp"

namespace lehmer {

class LlDisplay {
 public:
  // `last_iteration` is where this run will end.
  LlDisplay(Console& console, Exponent exponent, std::uint32_t last_iteration)
      : console_(console), exponent_(exponent), last_iteration_(last_iteration) {}

  // Of the engine that started last.
  [[nodiscard]] std::uint32_t fft_length() const { return fft_length_; }

  void started(const LlState& state, const Engine& engine, const std::string& device);
  void advanced(std::uint32_t iteration, double seconds_per_iteration);
  void reported(const LlReport& report);
  void rolled_back(const LlRollback& rollback);
  void stopped(const LlState& state, const std::filesystem::path& checkpoint);
  void finished(const LlState& state);

 private:
  [[nodiscard]] double fraction_done(std::uint32_t iteration) const;

  Console& console_;
  Exponent exponent_;
  std::uint32_t last_iteration_;
  std::uint32_t fft_length_ = 0;

  // The pace of the last few seconds, for a bar that does not flicker.
  std::uint32_t iteration_ = 0;
  double recent_seconds_ = 0;
  double recent_iterations_ = 0;
  double seconds_undrawn_ = 0;
};

}  // namespace lehmer
