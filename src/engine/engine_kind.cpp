#include "engine/engine_kind.hpp"

#include <algorithm>
#include <bit>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "engine/fused/plan.hpp"
#include "engine/ntt/plan.hpp"

namespace lehmer {
namespace {

// In the order of EngineKind.
constexpr std::array<std::string_view, 4> names{"gmp", "cufft", "fused", "ntt"};

}  // namespace

std::string_view engine_name(EngineKind kind) { return names.at(static_cast<std::size_t>(kind)); }

std::optional<EngineKind> engine_named(std::string_view name) {
  const auto index = std::find(names.begin(), names.end(), name) - names.begin();
  if (index == std::ssize(names)) return std::nullopt;
  return static_cast<EngineKind>(index);
}

const LengthLimits& length_limits(EngineKind kind) {
  static const LengthLimits cufft(embedded::cufft_limits);
  static const LengthLimits fused(embedded::fused_limits);
  static const LengthLimits ntt = ntt_limits();
  if (kind == EngineKind::ntt) return ntt;
  return kind == EngineKind::fused ? fused : cufft;
}

bool has_length(EngineKind kind, std::uint32_t fft_length, std::size_t shared_bytes) {
  if (kind == EngineKind::fused) return fused_plan(fft_length, shared_bytes).has_value();
  if (kind == EngineKind::ntt) return ntt_shape(fft_length).has_value();
  return fft_length % 32 == 0 && fft_length <= (80U << 20) && is_7_smooth(fft_length);
}

std::string length_rule(EngineKind kind, std::uint32_t fft_length) {
  if (kind == EngineKind::cufft) {
    return "the multiples of 32 up to 81920K that have no prime factor above 7";
  }
  const auto rows = length_limits(kind).rows();
  const auto above = std::partition_point(rows.begin() + 1, rows.end() - 1, [&](const auto& row) {
    return row.fft_length < fft_length;
  });
  return "a fixed list, in which the nearest are " + length_text(above[-1].fft_length) + " and " +
         length_text(above->fft_length);
}

void drop_tight_lengths(std::vector<std::uint32_t>& lengths, EngineKind kind, Exponent exponent) {
  const auto is_tight = [&](std::uint32_t length) {
    return kind != EngineKind::ntt && exponent + length / 8 > length_limits(kind).limit(length);
  };
  if (!std::ranges::all_of(lengths, is_tight)) std::erase_if(lengths, is_tight);
}

// The fused engine spreads a carry over only two words. The second gains about sqrt(N) / 4,
// whatever its width, and that must stay well below its range. The ntt engine has no round-off to
// show a worse case, so it uses four, and at these widths the last gains less than 1 from any data.
Exponent least_exponent(EngineKind kind, std::uint32_t fft_length) {
  if (kind == EngineKind::cufft) return fft_length;
  return (static_cast<Exponent>(std::bit_width(fft_length)) / 2 + 2) * fft_length;
}

}  // namespace lehmer
