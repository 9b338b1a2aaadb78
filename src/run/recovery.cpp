#include "run/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/engine_kind.hpp"

namespace lehmer {

Fault gpu_fault(const DeviceError& cause) {
  return {&ErrorCounts::device, fmt::format("a failure of the GPU ({})", cause.what())};
}

DeviceLost gpu_lost(const DeviceError& cause) {
  return DeviceLost{fmt::format("the GPU is lost: {}", cause.what())};
}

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

Retries::Remedy Retries::after_fault_at(std::uint32_t iteration) {
  furthest_ = std::max(furthest_, iteration);
  if (++faults_ == 1) return Remedy::try_again;
  return faults_ <= 3 ? Remedy::longer_fft : Remedy::give_up;
}

void Retries::passed(std::uint32_t iteration) {
  if (iteration >= furthest_) *this = {};
}

// 3% more words take half a bit off each, which halves the round-off.
std::uint32_t longer_than(const Engine& engine) {
  const auto length = register_length(engine_named(engine.name()).value(), engine.fft_length());
  return length + length / 32;
}

ArithmeticError persistent_fault(std::string_view fault, std::string_view progress) {
  return ArithmeticError{
      fmt::format("{} is the fourth error in a row, which points to faulty hardware{}; check the "
                  "cooling and the clocks, and try -memtest",
                  fault, progress)};
}

}  // namespace lehmer
