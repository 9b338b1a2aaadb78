// The integer engine's lengths, their limits and their shapes. A build without CUDA knows them too.
#pragma once

#include <cstdint>
#include <optional>

#include "math/length_limits.hpp"
#include "ntt/shape.hpp"

namespace lehmer {

// The standard deviation of a square's coefficients, at the words where it is largest, as a share
// of the product of the moduli.
double ntt_deviation(Exponent exponent, std::uint32_t fft_length);

// 1, 3, 7, 9 or 21 times a power of two, in whole K from 2K to 32M.
LengthLimits ntt_limits();

// Nothing if the engine lacks the length. Every shape fits the 48 KiB of a block on sm_61.
std::optional<kernels::ntt::Shape> ntt_shape(std::uint32_t fft_length);

}  // namespace lehmer
