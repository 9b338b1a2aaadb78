#include "work/checkpoint_format.hpp"

#include <zlib.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace lehmer {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view magic = "lehmer-checkpoint ";
constexpr unsigned format_version = 1;
constexpr std::size_t max_header_bytes = 4096;
constexpr std::size_t checksum_bytes = 4;

// CRC-32, little-endian.
std::string checksum(std::string_view bytes) {
  const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  std::string result;
  for (std::size_t i = 0; i < checksum_bytes; ++i) result += static_cast<char>(crc >> (8 * i));
  return result;
}

std::string_view take_line(std::string_view& bytes) {
  const auto end = bytes.substr(0, max_header_bytes).find('\n');
  if (end == std::string_view::npos) throw DamagedCheckpoint("its header is cut short");
  const auto line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return line;
}

std::uint32_t count_in(const Json& object, const char* key,
                       std::uint32_t max = std::numeric_limits<std::uint32_t>::max()) {
  const Json& value = object.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > max) {
    throw DamagedCheckpoint(std::string("its ") + key + " is out of range");
  }
  return value.get<std::uint32_t>();
}

void check_identity(const Json& header, Exponent exponent) {
  if (header.at("test") != "LL") throw CheckpointError("it is not of a Lucas-Lehmer test");
  if (const auto other = count_in(header, "exponent"); other != exponent) {
    throw CheckpointError("it belongs to the exponent " + std::to_string(other));
  }
}

// A count that is left out is 0.
ErrorCounts errors_from(const Json& counts) {
  ErrorCounts errors;
  for (const ErrorField& field : error_fields) {
    if (counts.contains(field.name)) errors.*field.count = count_in(counts, field.name);
  }
  return errors;
}

Json to_json(const ErrorCounts& errors) {
  Json counts = Json::object();
  for (const ErrorField& field : error_fields) {
    if (errors.*field.count != 0) counts[field.name] = errors.*field.count;
  }
  return counts;
}

LlState state_from(const Json& header, std::string_view residue, Exponent exponent) {
  if (residue.size() != Residue::byte_count(exponent)) {
    throw DamagedCheckpoint("its residue has the wrong size");
  }
  LlState state{.residue = Residue::from_bytes(exponent, residue),
                .shift = count_in(header, "shift", exponent - 1),
                .iteration = count_in(header, "iteration", exponent - 2),
                .seconds = header.at("seconds").get<double>(),
                .min_fft_length = count_in(header, "min-fft-length"),
                .errors = errors_from(header.at("errors"))};
  if (state.seconds < 0) throw DamagedCheckpoint("its run time is negative");
  if (header.at("res64") != res64_text(state.res64())) {
    throw DamagedCheckpoint("its residue does not match its header");
  }
  return state;
}

}  // namespace

std::size_t max_checkpoint_bytes(Exponent exponent) {
  return 2 * max_header_bytes + Residue::byte_count(exponent) + checksum_bytes;
}

std::string encode_checkpoint(const LlState& state) {
  const Json header{{"test", "LL"},
                    {"exponent", state.exponent()},
                    {"iteration", state.iteration},
                    {"shift", state.shift},
                    {"res64", res64_text(state.res64())},
                    {"seconds", state.seconds},
                    {"min-fft-length", state.min_fft_length},
                    {"errors", to_json(state.errors)}};
  std::string bytes;
  bytes.reserve(max_checkpoint_bytes(state.exponent()));
  bytes.append(magic).append(std::to_string(format_version) + "\n" + header.dump() + "\n");
  bytes += state.residue.to_bytes();
  bytes += checksum(bytes);
  return bytes;
}

LlState decode_checkpoint(std::string_view bytes, Exponent exponent) {
  if (bytes.empty()) throw DamagedCheckpoint("it is empty");
  if (!bytes.starts_with(magic)) throw DamagedCheckpoint("it does not start as a checkpoint does");
  auto body = bytes.substr(magic.size(), bytes.size() - checksum_bytes - magic.size());
  const auto version = parse_number<unsigned>(take_line(body));
  if (!version) throw DamagedCheckpoint("its version is not a number");

  // The caller may have cut an oversized file short, so only its header can tell what it is.
  const bool oversized = bytes.size() > max_checkpoint_bytes(exponent);
  const bool sound =
      !oversized && bytes.ends_with(checksum(bytes.substr(0, bytes.size() - checksum_bytes)));
  if (*version != format_version) {
    const auto claim = "its format version is " + std::to_string(*version);
    if (sound || oversized) throw CheckpointError(claim + ", which needs a newer lehmer");
    throw DamagedCheckpoint(claim + " and its checksum is wrong");
  }
  if (!sound && !oversized) throw DamagedCheckpoint("its checksum is wrong");

  try {
    const Json header = Json::parse(take_line(body));
    check_identity(header, exponent);
    return state_from(header, body, exponent);
  } catch (const Json::exception&) {
    throw DamagedCheckpoint("its header cannot be read");
  }
}

}  // namespace lehmer
