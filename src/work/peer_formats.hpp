// The bytes of CUDALucas's checkpoints and of PRPLL's LL save files, as docs/formats.md describes
// them. A file that cannot be used throws DamagedCheckpoint.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "work/checkpoint_format.hpp"

namespace lehmer {

// Polynomial 0x04C11DB7, top bit first, from 0 and with no final XOR: not zlib's CRC-32.
std::uint32_t cudalucas_checksum(std::string_view bytes);

// `fft_length` is the one in use, or 0.
std::string encode_cudalucas(const LlState& state, std::uint32_t fft_length);
LlState decode_cudalucas(std::string_view bytes, Exponent exponent);

// The first line of a save file, which is all that AutoPrimeNet reads of it.
std::string prpll_header(const LlState& state);
LlState decode_prpll(std::string_view bytes, Exponent exponent);

}  // namespace lehmer
