// "<gpu> fft.txt": the lengths that CUDALucas found cuFFT to be fast at on a card.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "math/exponent.hpp"

namespace lehmer {

std::filesystem::path cudalucas_length_file(const std::string& card);

// The shortest listed length from `least` to `most` that is safe for the exponent on the cufft
// engine. Nothing if the file has none, or is missing. Throws FileError.
std::optional<std::uint32_t> listed_length(const std::filesystem::path& file, Exponent exponent,
                                           std::uint32_t least, std::uint32_t most);

}  // namespace lehmer
