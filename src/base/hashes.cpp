#include "base/hashes.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <zlib.h>

#include "base/errors.hpp"

namespace lehmer {
namespace {

std::string seal_of(std::string_view bytes) {
  const std::uint32_t crc = crc32_of(bytes);
  std::string result;
  for (std::size_t i = 0; i < seal_bytes; ++i) result += static_cast<char>(crc >> (8 * i));
  return result;
}

std::string digest(const char* algorithm, std::string_view bytes) {
  std::string result(EVP_MAX_MD_SIZE, '\0');
  std::size_t size = 0;
  // A system in FIPS mode withholds MD5 unless it is asked this way.
  if (EVP_Q_digest(nullptr, algorithm, "-fips", bytes.data(), bytes.size(),
                   reinterpret_cast<unsigned char*>(result.data()), &size) == 0) {
    throw Error(fmt::format("OpenSSL cannot compute {}", algorithm));
  }
  return result.substr(0, size);
}

}  // namespace

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void seal(std::string& bytes) { bytes += seal_of(bytes); }

bool is_sealed(std::string_view bytes) {
  return bytes.size() >= seal_bytes &&
         bytes.ends_with(seal_of(bytes.substr(0, bytes.size() - seal_bytes)));
}

std::string sha3_256(std::string_view bytes) { return digest("SHA3-256", bytes); }
std::string md5(std::string_view bytes) { return digest("MD5", bytes); }

std::string hex_text(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

}  // namespace lehmer
