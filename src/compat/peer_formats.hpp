// The bytes of CUDALucas's checkpoints and of PRPLL's save files, as docs/formats.md describes
// them. A file that cannot be used throws DamagedCheckpoint.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "run/checkpoint_format.hpp"

namespace lehmer {

// Polynomial 0x04C11DB7, top bit first, from 0 and with no final XOR: not zlib's CRC-32.
std::uint32_t cudalucas_checksum(std::string_view bytes);

// A copy that is for AutoPrimeNet is marked, in a word that CUDALucas does not use.
enum class CudalucasCopy : std::uint32_t {
  plain = 0,
  of_progress = 0x524D484C,  // "LHMR"
  of_a_prime = 0x504D484C,   // "LHMP"
};

std::string encode_cudalucas(const TestState& state, FftLength fft_length,
                             CudalucasCopy copy = CudalucasCopy::plain);
bool is_marked_as(CudalucasCopy copy, std::string_view bytes);
TestState decode_cudalucas(std::string_view bytes, const TestSpec& test);

// The first line of a save file, which is all that AutoPrimeNet reads of it. With a Gerbicz
// block it is that of a PRP test, and otherwise of an LL test.
std::string prpll_header(const TestState& state, std::optional<std::uint32_t> block = {});
TestState decode_prpll(std::string_view bytes, const TestSpec& test);

// It holds the Gerbicz product, from which the residue must be worked out.
struct PrpllPrpSave {
  static constexpr std::uint32_t max_block = 2000;

  Residue product;
  std::uint32_t iteration;
  std::uint32_t block;
  std::uint64_t res64;
  std::uint32_t failed_checks;
  double seconds;
};

PrpllPrpSave decode_prpll_prp(std::string_view bytes, Exponent exponent);

// PRPLL puts its CRC before the residue, and gpuowl 7 after it.
Residue decode_prpll_point(std::string_view bytes, Exponent exponent);

}  // namespace lehmer
