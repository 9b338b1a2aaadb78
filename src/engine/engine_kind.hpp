// The engines by name, and the FFT lengths that each has. A build without CUDA knows them too.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "math/length_limits.hpp"

namespace lehmer {

enum class EngineKind { gmp, cufft, fused, ntt };

inline constexpr std::array gpu_engine_kinds{EngineKind::fused, EngineKind::ntt, EngineKind::cufft};

std::string_view engine_name(EngineKind kind);
std::optional<EngineKind> engine_named(std::string_view name);

// The words in which an engine holds a residue between batches, which puts all lengths on one
// scale: the ntt engine's words are twice as wide as the others', and held as two.
inline std::uint32_t register_length(EngineKind kind, std::uint32_t fft_length) {
  return kind == EngineKind::ntt ? 2 * fft_length : fft_length;
}

// The rest is for GPU engines only.
const LengthLimits& length_limits(EngineKind kind);

// Whether the engine can transform this many words, measured or not, with `shared_bytes` a block.
bool has_length(EngineKind kind, std::uint32_t fft_length,
                std::size_t shared_bytes = std::numeric_limits<std::size_t>::max());

// The same rule in words, for one who asked for `fft_length`: "its lengths are ...".
std::string length_rule(EngineKind kind, std::uint32_t fft_length);

// Just below an FP64 length's limit, a test is likely to meet excess round-off. This leaves those
// of `lengths` that have an eighth of a bit a word to spare, or all if none has.
void drop_tight_lengths(std::vector<std::uint32_t>& lengths, EngineKind kind, Exponent exponent);

// Below this, a length's words are too narrow for the engine.
Exponent least_exponent(EngineKind kind, std::uint32_t fft_length);

}  // namespace lehmer
