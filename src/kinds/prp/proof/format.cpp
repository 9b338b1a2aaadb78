#include "kinds/prp/proof/format.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"

namespace lehmer {
namespace {

constexpr std::size_t max_proof_header = 8192;

class ProofHeader {
 public:
  // `start` is at least the header's part of a file of `file_size` bytes.
  ProofHeader(std::string_view start, std::uintmax_t file_size)
      : rest_(start.substr(0, max_proof_header)) {
    if (start.starts_with("PRP PROOF\r")) {
      throw InvalidProof("its line ends are CRLF, so it has been copied as text");
    }
    if (!start.starts_with("PRP PROOF\n")) throw InvalidProof("it does not start with PRP PROOF");
    take("PRP PROOF");
    if (const auto version = take("VERSION="); version != std::to_string(Proof::version)) {
      if (!is_digits(version)) throw InvalidProof("its version is not a number");
      throw UnreadableProof(
          fmt::format("its version is {}, and lehmer reads version 2", in_quotes(version)));
    }
    hash_bits = number_in(take("HASHSIZE="), "hash size", 32, 64);
    const auto power_text = take("POWER=");
    if (power_text.find('x') != std::string_view::npos) {
      throw UnreadableProof("it is a chain of several proofs");
    }
    if (rest_.starts_with("BASE=") && take("BASE=") != "3") {
      throw UnreadableProof("its base is not 3");
    }
    if (parse_number<std::uint8_t>(power_text) > max_proof_power) {
      throw UnreadableProof(fmt::format("its power is above {}", max_proof_power));
    }
    power = number_in(power_text, "power", 1, max_proof_power);
    if (rest_.starts_with("NUMBER=") && !rest_.starts_with("NUMBER=M")) {
      throw UnreadableProof("its number is not written as a Mersenne number");
    }
    read_number(take("NUMBER=M"));

    const auto expected = size + std::uintmax_t{power + 1} * Residue::byte_count(exponent);
    if (file_size != expected) {
      throw InvalidProof(fmt::format("it is {}: its header calls for {} bytes, and it has {}",
                                     file_size < expected ? "cut short" : "too long", expected,
                                     file_size));
    }
  }

  std::uint32_t hash_bits = 0;
  ProofPower power = 0;
  Exponent exponent = 0;
  Factors factors;
  std::size_t size = 0;

 private:
  // The rest of the next line, which must start with `label`.
  std::string_view take(std::string_view label) {
    const auto end = rest_.find('\n');
    if (end == std::string_view::npos || !rest_.starts_with(label)) {
      throw InvalidProof(fmt::format("its header lacks the line {}", label));
    }
    const auto value = rest_.substr(label.size(), end - label.size());
    rest_.remove_prefix(end + 1);
    size += end + 1;
    return value;
  }

  static std::uint32_t number_in(std::string_view text, std::string_view name, std::uint32_t least,
                                 std::uint32_t most) {
    const auto number = parse_number<std::uint32_t>(text);
    if (number && least <= *number && *number <= most) return *number;
    throw InvalidProof(
        fmt::format("its {} is {}, not from {} to {}", name, in_quotes(text), least, most));
  }

  void read_number(std::string_view text) {
    const auto slash = text.find('/');
    if (parse_number<std::uint64_t>(text.substr(0, slash)) > max_exponent) {
      throw UnreadableProof(fmt::format("its exponent is above {}", max_exponent));
    }
    exponent = number_in(text.substr(0, slash), "exponent", 3, max_exponent);
    if (least_factor(exponent) != exponent) throw InvalidProof("its exponent is not prime");
    try {
      if (slash != std::string_view::npos) {
        factors = parse_factors(text.substr(slash + 1), exponent, '/');
      }
    } catch (const UsageError& cause) {
      throw InvalidProof(cause.what());
    }
  }

  std::string_view rest_;
};

// The hashes are of the reduced form, so any other would be an alteration that they miss.
Residue reduced_residue(std::string_view bytes, Exponent exponent) {
  Residue residue = Residue::from_bytes(exponent, bytes);
  if (residue.is_zero()) throw InvalidProof("one of its residues is 0, which proves nothing");
  if (residue.to_bytes() != bytes) throw InvalidProof("one of its residues is out of range");
  return residue;
}

}  // namespace

std::string encode_proof(const Proof& proof) {
  auto bytes =
      fmt::format("PRP PROOF\nVERSION={}\nHASHSIZE={}\nPOWER={}\nNUMBER=M{}{}\n", Proof::version,
                  proof.hash_bits, proof.power(), proof.exponent(), factors_suffix(proof.factors));
  bytes.reserve(bytes.size() + (proof.power() + 1) * Residue::byte_count(proof.exponent()));
  bytes += proof.last.to_bytes();
  for (const Residue& middle : proof.middles) bytes += middle.to_bytes();
  return bytes;
}

Proof decode_proof(std::string_view bytes) {
  ProofHeader header(bytes, bytes.size());
  const std::size_t size = Residue::byte_count(header.exponent);
  const auto residue = [&](std::size_t i) {
    return reduced_residue(bytes.substr(header.size + i * size, size), header.exponent);
  };
  Proof proof{residue(0), {}, std::move(header.factors), header.hash_bits};
  for (ProofPower i = 1; i <= header.power; ++i) proof.middles.push_back(residue(i));
  return proof;
}

Proof read_proof(const fs::path& file) {
  const auto start = read_file(file, max_proof_header);
  const auto size = file_size(file);
  static_cast<void>(ProofHeader(start, size));
  return decode_proof(read_file(file, size));
}

}  // namespace lehmer
