#include "engine/engine_kind.hpp"

#include <algorithm>

#include "base/embedded.hpp"

namespace lehmer {
namespace {

// In the order of EngineKind.
constexpr std::array<std::string_view, 2> names{"gmp", "cufft"};

}  // namespace

std::string_view engine_name(EngineKind kind) { return names.at(static_cast<std::size_t>(kind)); }

std::optional<EngineKind> engine_named(std::string_view name) {
  const auto index = std::find(names.begin(), names.end(), name) - names.begin();
  if (index == std::ssize(names)) return std::nullopt;
  return static_cast<EngineKind>(index);
}

const LengthLimits& length_limits(EngineKind /*kind*/) {
  static const LengthLimits cufft(embedded::cufft_limits);
  return cufft;
}

bool has_length(EngineKind /*kind*/, std::uint32_t fft_length) {
  return fft_length % 32 == 0 && fft_length <= (80U << 20) && is_7_smooth(fft_length);
}

std::string_view length_rule(EngineKind /*kind*/) {
  return "the multiples of 32 up to 81920K that have no prime factor above 7";
}

}  // namespace lehmer
