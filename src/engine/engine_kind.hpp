// The engines by name, and the FFT lengths that each has. A build without CUDA knows them too.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "math/length_limits.hpp"

namespace lehmer {

enum class EngineKind { gmp, cufft, fused, ntt };

inline constexpr std::array gpu_engine_kinds{EngineKind::fused, EngineKind::ntt, EngineKind::cufft};

// An engine's description of itself. Only the name applies to the CPU's.
struct EngineRow {
  std::string_view name;
  bool is_exact = true;               // it works on integers: no FP64, and no round-off
  std::uint32_t register_words = 1;   // for each word of the transform; see Engine::register_length
  bool takes_listed_lengths = false;  // from CUDALucas's file for the card
  const LengthLimits& (*limits)() = nullptr;

  // Whether it can transform this many words, measured or not, with `shared_bytes` a block.
  bool (*has_length)(std::uint32_t fft_length, std::size_t shared_bytes) = nullptr;
  std::string_view length_rule{};  // the same in words, unless it has only the tabled lengths

  bool has_short_carries = false;  // of 32 bits

  // Below this, a length's words are too narrow for it.
  Exponent (*least_exponent)(std::uint32_t fft_length) = nullptr;
};

const EngineRow& engine_row(EngineKind kind);
std::optional<EngineKind> engine_named(std::string_view name);
inline std::string_view engine_name(EngineKind kind) { return engine_row(kind).name; }
inline const LengthLimits& length_limits(EngineKind kind) { return engine_row(kind).limits(); }

inline bool has_length(EngineKind kind, std::uint32_t fft_length, std::size_t shared = SIZE_MAX) {
  return engine_row(kind).has_length(fft_length, shared);
}

inline Exponent least_exponent(EngineKind kind, std::uint32_t fft_length) {
  return engine_row(kind).least_exponent(fft_length);
}

// Whether a length that holds the exponent still does when coefficients are so many bits larger.
bool has_headroom(EngineKind kind, std::uint32_t fft_length, Exponent exponent, double bits);

// Within an eighth of a bit a word of an FP64 length's limit, a test may well meet excess
// round-off.
bool is_tight(EngineKind kind, std::uint32_t fft_length, Exponent exponent);

}  // namespace lehmer
