// What a failed check is, and how far a test goes to get past it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "engine/engine.hpp"
#include "run/error_counts.hpp"

namespace lehmer {

// The message is a noun phrase, such as "round-off 0.4531".
struct Fault : Error {
  Fault(ErrorCounts::Count its_count, const std::string& what) : Error(what), count(its_count) {}

  ErrorCounts::Count count;
};

// Throws a Fault unless `health` is sound.
void require_sound(const Health& health, float round_off_limit);

// One failure, and what is to be done about it.
struct Setback {
  // Throws ArithmeticError or DeviceLost if no remedy is left. `where` goes after the cause, and
  // `kept` says what has been kept.
  void end_if_hopeless(std::string_view where = "", std::string_view kept = "") const;

  ErrorCounts::Count count;
  std::string cause;           // a noun phrase
  bool is_repeat = false;      // a second try has met it again
  FftLength min_fft_length{};  // if the next try is to have a longer FFT
  bool is_hopeless = false;
  std::optional<DeviceLost> loss{};
};

// The failures that have kept a computation from getting past one place. The remedies are one more
// try at the same length, and then two longer lengths. `longer` is that of the last engine.
class Retries {
 public:
  Setback after(const Fault& fault, std::uint32_t iteration, FftLength longer);

  // The same for the exception that is being handled. One that no new engine helps is thrown again.
  enum class Stage { making_engine, computing };
  Setback after_exception(Stage stage, std::uint32_t iteration, FftLength longer);

  // The check that failed has now passed at this iteration.
  void passed(std::uint32_t iteration);

 private:
  int faults_ = 0;
  std::uint32_t furthest_ = 0;
};

}  // namespace lehmer
