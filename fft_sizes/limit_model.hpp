// From an engine's measured round-off to the largest safe exponent. README.md gives the model.
#pragma once

#include <cstdint>
#include <string>

#include "engine/engine.hpp"

namespace lehmer {

// Somewhat below any limit, where the round-off is neither tiny nor folded back at 0.5.
Exponent trial_exponent(std::uint32_t fft_length);

// The median, over single iterations on random data, of the largest error.
double median_round_off(Engine& engine, Exponent exponent);

// The most bits a word that a test may have.
double bits_by_round_off(std::uint32_t fft_length, double median);

// The same for a carry that is too large for 32 bits.
double bits_by_carries(std::uint32_t fft_length);

// The first five fields of a limits table.
inline constexpr const char* limit_headings =
    "# length\tmax exponent\tbits a word\ttrial exponent\tits median round-off";
std::string limit_fields(std::uint32_t fft_length, double bits, double median);

}  // namespace lehmer
