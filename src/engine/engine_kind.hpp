// The engines by name, and the FFT lengths that each has. A build without CUDA knows them too.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "math/length_limits.hpp"

namespace lehmer {

enum class EngineKind { gmp, cufft };

inline constexpr std::array gpu_engine_kinds{EngineKind::cufft};

std::string_view engine_name(EngineKind kind);
std::optional<EngineKind> engine_named(std::string_view name);

// The rest is for GPU engines only.
const LengthLimits& length_limits(EngineKind kind);

// Whether the engine can transform this many words, measured or not.
bool has_length(EngineKind kind, std::uint32_t fft_length);

// The same rule in words: "its lengths are ...".
std::string_view length_rule(EngineKind kind);

}  // namespace lehmer
