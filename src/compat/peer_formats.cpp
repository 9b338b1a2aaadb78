#include "compat/peer_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "base/hashes.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

// What follows the residue in a checkpoint of CUDALucas.
struct Trailer {
  std::uint32_t exponent;
  std::uint32_t fft_length;
  std::uint32_t next_iteration;
  std::uint32_t shift;
  std::uint32_t ticks;
  std::array<std::uint32_t, 2> estimate;
  std::uint32_t unused;
  std::uint32_t magic;
  std::uint32_t checksum;
};
static_assert(sizeof(Trailer) == 40 && std::endian::native == std::endian::little);

constexpr double seconds_per_tick = 0x1p15 / 1e6;

// Both programs pad a residue to whole 32-bit words.
std::size_t padded_bytes(Exponent exponent) { return (std::size_t{exponent} + 31) / 32 * 4; }

template <class T>
T last_of(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data() + bytes.size() - sizeof value, sizeof value);
  return value;
}

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void check_exponent(std::uint32_t found, Exponent exponent) {
  if (found != exponent) {
    throw DamagedCheckpoint("it belongs to the exponent " + std::to_string(found));
  }
}

TestState checked(TestState state) {
  const Exponent p = state.exponent();
  if (state.iteration > state.last_iteration() || state.shift >= p) {
    throw DamagedCheckpoint("its iteration or its shift is out of range");
  }
  // Data that a failing card has zeroed goes on as -2, 2, 2, ..., and is saved with a good
  // checksum.
  if ((state.residue.is_zero() && !state.finished()) ||
      state.residue == Residue(p, 2).shifted(state.shift)) {
    throw DamagedCheckpoint("its residue is 0 or 2, the mark of a run that has gone wrong");
  }
  return state;
}

// Takes `label` and the number after it off the front of `text`.
template <class Number, class... Base>
Number take_field(std::string_view& text, std::string_view label, Base... base) {
  std::optional<Number> value;
  if (text.starts_with(label)) {
    text.remove_prefix(label.size());
    const auto digits = text.substr(
        0, text.find_first_not_of(sizeof...(base) == 0 ? "0123456789." : "0123456789abcdef"));
    text.remove_prefix(digits.size());
    value = parse_number<Number>(digits, base...);
  }
  if (!value) throw DamagedCheckpoint("its header is not that of a known kind of save file");
  return *value;
}

// PRPLL puts the CRC-32 before the data, unless an old header has it.
Residue prpll_data(std::string_view bytes, Exponent exponent, std::optional<std::uint32_t> crc) {
  const std::size_t before_data = crc ? 0 : sizeof(std::uint32_t);
  if (bytes.size() != before_data + padded_bytes(exponent)) {
    throw DamagedCheckpoint("its residue has the wrong size");
  }
  if (!crc) crc = last_of<std::uint32_t>(bytes.substr(0, before_data));
  bytes.remove_prefix(before_data);
  if (crc32_of(bytes) != crc) throw DamagedCheckpoint("its checksum is wrong");
  return Residue::from_bytes(exponent, bytes);
}

Residue after_prpll_header(std::string_view bytes, Exponent exponent, bool ends_in_crc,
                           std::string_view crc_label) {
  std::optional<std::uint32_t> crc;
  if (ends_in_crc) crc = take_field<std::uint32_t>(bytes, crc_label);
  return prpll_data(bytes.substr(bytes.starts_with('\n') ? 1 : bytes.size()), exponent, crc);
}

}  // namespace

std::uint32_t cudalucas_checksum(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < remainders.size(); ++byte) {
      std::uint32_t r = byte << 24;
      for (int bit = 0; bit < 8; ++bit) r = r << 1 ^ (r >> 31) * 0x04C11DB7U;
      remainders[byte] = r;
    }
    return remainders;
  }();
  std::uint32_t crc = 0;
  for (const char byte : bytes) crc = crc << 8 ^ table[crc >> 24 ^ static_cast<std::uint8_t>(byte)];
  return crc;
}

std::string encode_cudalucas(const TestState& state, FftLength fft_length, CudalucasCopy copy) {
  const Exponent p = state.exponent();
  // CUDALucas has only multiples of 1024, and starts again if it reads 0. 16 bits a word are safe.
  if (!fft_length || *fft_length % 1024 != 0) fft_length = std::bit_ceil(std::max(p / 16, 1024U));
  constexpr double max_ticks = std::numeric_limits<std::uint32_t>::max();
  const double ticks = std::min(std::round(state.seconds / seconds_per_tick), max_ticks);

  std::string bytes = state.residue.to_bytes();
  bytes.resize(padded_bytes(p));
  append(bytes, Trailer{.exponent = p,
                        .fft_length = *fft_length,
                        .next_iteration = state.iteration + 1,
                        .shift = state.shift,
                        .ticks = static_cast<std::uint32_t>(ticks),
                        .estimate = {},
                        .unused = static_cast<std::uint32_t>(copy),
                        .magic = 0,
                        .checksum = 0});
  bytes.resize(bytes.size() - sizeof(Trailer::checksum));
  append(bytes, cudalucas_checksum(bytes));
  return bytes;
}

bool is_marked_as(CudalucasCopy copy, std::string_view bytes) {
  return bytes.size() >= sizeof(Trailer) &&
         last_of<Trailer>(bytes).unused == static_cast<std::uint32_t>(copy);
}

TestState decode_cudalucas(std::string_view bytes, const TestSpec& test) {
  const Exponent exponent = test.exponent;
  if (const auto size = padded_bytes(exponent) + sizeof(Trailer); bytes.size() != size) {
    throw DamagedCheckpoint(fmt::format("it is not {} bytes long", size));
  }
  const auto trailer = last_of<Trailer>(bytes);
  if (cudalucas_checksum(bytes.substr(0, bytes.size() - sizeof trailer.checksum)) !=
      trailer.checksum) {
    throw DamagedCheckpoint("its checksum is wrong");
  }
  check_exponent(trailer.exponent, exponent);
  if (trailer.magic != 0) throw DamagedCheckpoint("it is of an unknown version");
  if (trailer.fft_length == 0) throw DamagedCheckpoint("it is marked as holding no residue");
  return checked({.residue = Residue::from_bytes(exponent, bytes.substr(0, padded_bytes(exponent))),
                  .shift = trailer.shift,
                  .iteration = trailer.next_iteration - 1,
                  .seconds = trailer.ticks * seconds_per_tick,
                  .kind = test.kind});
}

std::string prpll_header(const TestState& state, std::optional<std::uint32_t> block) {
  if (block) {
    return fmt::format("OWL PRP 13 N=1*2^{}-1 k={} block={} res64={:016x} err={} time={:.6f}\n",
                       state.exponent(), state.iteration, *block, state.res64(),
                       state.errors.gerbicz, state.seconds);
  }
  return fmt::format("OWL LL 13 N=1*2^{}-1 k={} time={:.6f}\n", state.exponent(), state.iteration,
                     state.seconds);
}

TestState decode_prpll(std::string_view bytes, const TestSpec& test) {
  const Exponent exponent = test.exponent;
  const bool is_version_1 = bytes.starts_with("OWL LL 1 ");
  check_exponent(
      take_field<std::uint32_t>(bytes, is_version_1 ? "OWL LL 1 E=" : "OWL LL 13 N=1*2^"),
      exponent);
  const auto iteration = take_field<std::uint32_t>(bytes, is_version_1 ? " k=" : "-1 k=");
  const double seconds = is_version_1 ? 0 : take_field<double>(bytes, " time=");
  return checked({.residue = after_prpll_header(bytes, exponent, is_version_1, " CRC="),
                  .iteration = iteration,
                  .seconds = seconds,
                  .kind = test.kind});
}

PrpllPrpSave decode_prpll_prp(std::string_view bytes, Exponent exponent) {
  const bool is_version_12 = bytes.starts_with("OWL PRP 12 ");
  const auto label = [&](std::string_view name) { return is_version_12 ? " " : name; };
  check_exponent(
      take_field<std::uint32_t>(bytes, is_version_12 ? "OWL PRP 12 " : "OWL PRP 13 N=1*2^"),
      exponent);
  const auto iteration = take_field<std::uint32_t>(bytes, label("-1 k="));
  const auto block = take_field<std::uint32_t>(bytes, label(" block="));
  const auto res64 = take_field<std::uint64_t>(bytes, label(" res64="), 16);
  const auto failed_checks = take_field<std::uint32_t>(bytes, label(" err="));
  const double seconds = is_version_12 ? 0 : take_field<double>(bytes, " time=");
  Residue product = after_prpll_header(bytes, exponent, is_version_12, " ");
  if (block == 0 || block > PrpllPrpSave::max_block || iteration % block != 0 ||
      iteration >= exponent) {
    throw DamagedCheckpoint("its iteration or its block is out of range");
  }
  if (product.is_zero()) throw DamagedCheckpoint("its residue is 0");
  return {std::move(product), iteration, block, res64, failed_checks, seconds};
}

Residue decode_prpll_point(std::string_view bytes, Exponent exponent) {
  if (is_sealed(bytes)) {
    return prpll_data(bytes.substr(0, bytes.size() - seal_bytes), exponent,
                      last_of<std::uint32_t>(bytes));
  }
  return prpll_data(bytes, exponent, std::nullopt);
}

}  // namespace lehmer
