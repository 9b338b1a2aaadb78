#include "run/checkpoint_format.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/hashes.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

constexpr std::string_view magic = "lehmer-checkpoint ";
constexpr unsigned format_version = 1;
constexpr std::size_t max_header_bytes = 4096;

std::string_view take_line(std::string_view& bytes) {
  const auto end = bytes.substr(0, max_header_bytes).find('\n');
  if (end == std::string_view::npos) throw DamagedCheckpoint("its header is cut short");
  const auto line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return line;
}

void check_identity(const Json& header, const TestSpec& test) {
  if (header.at("test") != test.kind->name) {
    throw CheckpointError(fmt::format("it is of another kind of test than {}", test.kind->name));
  }
  if (const auto other = count_in(header, "exponent"); other != test.exponent) {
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

TestState state_from(const Json& header, std::string_view data, const TestSpec& test) {
  const Kind& kind = *test.kind;
  const std::size_t size = Residue::byte_count(test.exponent);
  if (data.size() != (1 + kind.part_residues) * size) {
    throw DamagedCheckpoint("its residue has the wrong size");
  }
  TestState state{.residue = Residue::from_bytes(test.exponent, data.substr(0, size)),
                  .shift = count_in(header, "shift", test.exponent - 1),
                  .iteration = count_in(header, "iteration"),
                  .seconds = header.at("seconds").get<double>(),
                  .min_fft_length = count_in(header, "min-fft-length"),
                  .errors = errors_from(header.at("errors")),
                  .kind = &kind};
  if (kind.decode_part != nullptr) kind.decode_part(state, header, data.substr(size));
  if (state.iteration > state.last_iteration())
    throw DamagedCheckpoint("its iteration is out of range");
  if (state.seconds < 0) throw DamagedCheckpoint("its run time is negative");
  if (header.at("res64") != res64_text(state.res64())) {
    throw DamagedCheckpoint("its residue does not match its header");
  }
  return std::move(state).sealed();
}

// Read back after the checksum was taken, the bytes must give the state, and that must be intact.
bool is_faithful(std::string_view bytes, const TestState& state) {
  try {
    return decode_checkpoint(bytes, state.spec()) == state && state.is_intact();
  } catch (const CheckpointError&) {
    return false;
  }
}

}  // namespace

std::size_t max_save_bytes(Exponent exponent) {
  return 2 * max_header_bytes + Residue::byte_count(exponent) + seal_bytes;
}

std::size_t max_checkpoint_bytes(const TestSpec& test) {
  return max_save_bytes(test.exponent) +
         test.kind->part_residues * Residue::byte_count(test.exponent);
}

std::uint32_t count_in(const Json& object, const char* key, std::uint32_t max) {
  const Json& value = object.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > max) {
    throw DamagedCheckpoint(std::string("its ") + key + " is out of range");
  }
  return value.get<std::uint32_t>();
}

std::string checkpoint_signature() { return fmt::format("{}{}\n", magic, format_version); }

CheckpointLabel label_of_checkpoint(std::string_view bytes) {
  take_line(bytes);
  try {
    const Json header = Json::parse(take_line(bytes));
    return {header.value("assignment", ""), header.value("recorded", false)};
  } catch (const Json::exception&) {
    throw DamagedCheckpoint("its header cannot be read");
  }
}

std::string encode_checkpoint(const TestState& state, const CheckpointLabel& label) {
  if (!state.is_intact()) throw DamagedMemory();
  Json header{{"test", state.kind->name},
              {"exponent", state.exponent()},
              {"iteration", state.iteration},
              {"shift", state.shift},
              {"res64", res64_text(state.res64())},
              {"seconds", state.seconds},
              {"min-fft-length", state.min_fft_length},
              {"errors", to_json(state.errors)}};
  const auto encode_part = state.kind->encode_part;
  const std::string part = encode_part != nullptr ? encode_part(state, header) : "";
  if (!label.assignment.empty()) header["assignment"] = label.assignment;
  if (label.is_recorded) header["recorded"] = true;
  std::string bytes;
  bytes.reserve(max_checkpoint_bytes(state.spec()));
  bytes += checkpoint_signature() + header.dump() + "\n";
  bytes += state.residue.to_bytes();
  bytes += part;
  seal(bytes);
  if (!is_faithful(bytes, state)) throw DamagedMemory();
  return bytes;
}

TestState decode_checkpoint(std::string_view bytes, const TestSpec& test) {
  if (bytes.empty()) throw DamagedCheckpoint("it is empty");
  if (!bytes.starts_with(magic)) throw DamagedCheckpoint("it does not start as a checkpoint does");
  auto body = bytes.substr(magic.size(), bytes.size() - seal_bytes - magic.size());
  const auto version = parse_number<unsigned>(take_line(body));
  if (!version) throw DamagedCheckpoint("its version is not a number");

  // The caller may have cut an oversized file short, so only its header can tell what it is.
  const bool oversized = bytes.size() > max_checkpoint_bytes(test);
  const bool sound = !oversized && is_sealed(bytes);
  if (*version != format_version) {
    const auto claim = "its format version is " + std::to_string(*version);
    if (sound || oversized) throw CheckpointError(claim + ", which needs a newer lehmer");
    throw DamagedCheckpoint(claim + " and its checksum is wrong");
  }
  if (!sound && !oversized) throw DamagedCheckpoint("its checksum is wrong");

  try {
    const Json header = Json::parse(take_line(body));
    check_identity(header, test);
    TestState state = state_from(header, body, test);
    // The bytes may have changed before the state had its fingerprints and its seal.
    if (!is_sealed(bytes)) throw DamagedMemory();
    return state;
  } catch (const Json::exception&) {
    throw DamagedCheckpoint("its header cannot be read");
  }
}

}  // namespace lehmer
