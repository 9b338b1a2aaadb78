// Checksums from zlib, and hashes from OpenSSL.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lehmer {

std::uint32_t crc32_of(std::string_view bytes);

// Our binary files end in the CRC-32 of all that comes before it, little-endian.
inline constexpr std::size_t seal_bytes = 4;
void seal(std::string& bytes);
bool is_sealed(std::string_view bytes);

// The digests, as bytes.
std::string sha3_256(std::string_view bytes);
std::string md5(std::string_view bytes);

// Two lower-case digits a byte.
std::string hex_text(std::string_view bytes);

}  // namespace lehmer
