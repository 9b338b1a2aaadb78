#include "run/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lehmer {

// Wrong rounding breaks checksums too, so the round-off is the first suspect.
void require_sound(const Health& health, float round_off_limit) {
  if (health.is_sound(round_off_limit)) return;
  if (!std::isfinite(health.round_off)) {
    throw Fault(&ErrorCounts::invalid, "a value that is too large or not a number");
  }
  if (health.round_off > round_off_limit) {
    throw Fault(&ErrorCounts::round_off, fmt::format("round-off {:.4f}", health.round_off));
  }
  throw Fault(&ErrorCounts::checksum, fmt::format("damage to {}", health.damage));
}

Setback Retries::after(const Fault& fault, std::uint32_t iteration, FftLength longer) {
  furthest_ = std::max(furthest_, iteration);
  Setback setback{fault.count, fault.what()};
  setback.is_repeat = ++faults_ > 1;
  setback.is_hopeless = faults_ > 3;
  if (setback.is_repeat && !setback.is_hopeless) setback.min_fft_length = longer;
  return setback;
}

Setback Retries::after_exception(Stage stage, std::uint32_t iteration, FftLength longer) {
  try {
    throw;
  } catch (const Fault& fault) {
    return after(fault, iteration, longer);
  } catch (const DeviceLost& loss) {
    return {.count = &ErrorCounts::device, .cause = loss.what(), .loss = loss};
  } catch (const DeviceError& cause) {
    const auto loss = fmt::format("the GPU is lost: {}", cause.what());
    // Most failures leave CUDA unusable in this process, and then no new engine can be made.
    if (stage == Stage::making_engine) throw DeviceLost(loss);
    Setback setback{&ErrorCounts::device, fmt::format("a failure of the GPU ({})", cause.what())};
    if (after({setback.count, setback.cause}, iteration, {}).is_hopeless)
      setback.loss.emplace(loss);
    return setback;
  }
}

void Retries::passed(std::uint32_t iteration) {
  if (iteration >= furthest_) *this = {};
}

void Setback::end_if_hopeless(std::string_view where, std::string_view kept) const {
  if (loss) throw DeviceLost(*loss);
  if (!is_hopeless) return;
  throw ArithmeticError(
      fmt::format("{}{} is the fourth error in a row, which points to faulty hardware{}; check the "
                  "cooling and the clocks, and try -memtest",
                  cause, where, kept));
}

}  // namespace lehmer
