#include "engine/engine_kind.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/embedded.hpp"
#include "engine/fused/plan.hpp"
#include "engine/ntt/plan.hpp"

namespace lehmer {
namespace {

template <LengthLimits (*Make)()>
const LengthLimits& made_once() {
  static const LengthLimits limits = Make();
  return limits;
}

LengthLimits cufft_limits() { return LengthLimits(embedded::cufft_limits); }
LengthLimits fused_limits() { return LengthLimits(embedded::fused_limits); }

// Balanced words have a mean of -1/2, so coefficients have one of 3 N / 8. What four words leave of
// that stays in the last, and feeds the next product: from about 2 on it grows without end. Here it
// is below 0.1, which allows for a tripling.
Exponent fused_least(std::uint32_t fft_length) {
  return (static_cast<Exponent>(std::bit_width(fft_length - 1)) + 2) * (fft_length / 4);
}

// It has no round-off to show a worse case. At these widths the last of its four words gains less
// than 1 from any data.
Exponent ntt_least(std::uint32_t fft_length) {
  return bits_to_absorb_a_carry(fft_length) * fft_length;
}

// In the order of EngineKind.
constexpr std::array<EngineRow, 4> engine_rows{{
    {.name = "gmp"},
    {.name = "cufft",
     .is_exact = false,
     .takes_listed_lengths = true,
     .limits = made_once<cufft_limits>,
     .has_length = [](auto n, auto) { return n % 32 == 0 && n <= (80U << 20) && is_7_smooth(n); },
     .length_rule = "the multiples of 32 up to 81920K that have no prime factor above 7",
     .least_exponent = [](auto n) { return n; }},
    {.name = "fused",
     .is_exact = false,
     .limits = made_once<fused_limits>,
     .has_length = [](auto n, auto shared) { return fused_plan(n, shared).has_value(); },
     .has_short_carries = true,
     .least_exponent = fused_least},
    {.name = "ntt",
     .register_words = 2,
     .limits = made_once<ntt_limits>,
     .has_length = [](auto n, auto) { return ntt_shape(n).has_value(); },
     .least_exponent = ntt_least},
}};

}  // namespace

const EngineRow& engine_row(EngineKind kind) { return engine_rows.at(static_cast<int>(kind)); }

std::optional<EngineKind> engine_named(std::string_view name) {
  const auto index = std::ranges::find(engine_rows, name, &EngineRow::name) - engine_rows.begin();
  if (index == std::ssize(engine_rows)) return std::nullopt;
  return static_cast<EngineKind>(index);
}

// A bit of a word is worth two of a coefficient, and a long sum in FP64 adds round-off of its own.
// A square's carries have a deviation of up to 0.255 sqrt(N) 2^b at b bits a word, and 32 bits must
// hold 7.5 of those. Four words must still absorb the larger carry.
bool has_headroom(EngineKind kind, std::uint32_t fft_length, Exponent exponent, double bits) {
  if (bits == 0) return true;
  const EngineRow& row = engine_row(kind);
  const double length = fft_length;
  const double spare = (row.limits().limit(fft_length) - static_cast<double>(exponent)) / length;
  const double width = exponent / length;
  const bool carries_fit = width + bits + std::log2(length) / 2 <= 30.06 &&
                           width - bits >= row.least_exponent(fft_length) / length;
  return spare >= bits * (row.is_exact ? 0.5 : 0.65) && (!row.has_short_carries || carries_fit);
}

bool is_tight(EngineKind kind, std::uint32_t fft_length, Exponent exponent) {
  return !engine_row(kind).is_exact &&
         exponent + fft_length / 8 > length_limits(kind).limit(fft_length);
}

}  // namespace lehmer
