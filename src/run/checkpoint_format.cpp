#include "run/checkpoint_format.hpp"

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/hashes.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view magic = "lehmer-checkpoint ";
constexpr unsigned format_version = 1;
constexpr std::size_t max_header_bytes = 4096;

// The residue; then the Gerbicz product; then a Cert's start value.
std::size_t residue_count(TestKind kind) {
  if (kind == TestKind::ll) return 1;
  return kind == TestKind::prp ? 2 : 3;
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

void check_identity(const Json& header, Exponent exponent, TestKind kind) {
  if (header.at("test") != kind_name(kind)) {
    throw CheckpointError(fmt::format("it is of another kind of test than {}", kind_name(kind)));
  }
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

Gerbicz gerbicz_from(const Json& counts, Residue start, Residue product, std::uint32_t iteration) {
  Gerbicz gerbicz{std::move(start), std::move(product),
                  count_in(counts, "block", Gerbicz::max_block), count_in(counts, "interval"),
                  count_in(counts, "checked", iteration)};
  if (gerbicz.interval == 0 || gerbicz.interval > gerbicz.longest_interval()) {
    throw DamagedCheckpoint("its block or its interval is out of range");
  }
  return gerbicz;
}

TestState state_from(const Json& header, std::string_view data, TestSpec spec) {
  const Exponent exponent = spec.exponent;
  const std::size_t size = Residue::byte_count(exponent);
  if (data.size() != residue_count(spec.kind) * size) {
    throw DamagedCheckpoint("its residue has the wrong size");
  }
  const auto residue = [&](std::size_t i) {
    return Residue::from_bytes(exponent, data.substr(i * size, size));
  };
  if (spec.kind == TestKind::cert) spec.squarings = count_in(header, "squarings");
  TestState state{.residue = residue(0),
                  .shift = count_in(header, "shift", exponent - 1),
                  .iteration = count_in(header, "iteration", spec.last_iteration()),
                  .seconds = header.at("seconds").get<double>(),
                  .min_fft_length = count_in(header, "min-fft-length"),
                  .errors = errors_from(header.at("errors")),
                  .kind = spec.kind,
                  .squarings = spec.squarings};
  if (spec.kind != TestKind::ll) {
    state.gerbicz = gerbicz_from(header.at("gerbicz"),
                                 spec.kind == TestKind::prp ? Residue(exponent, 3) : residue(2),
                                 residue(1), state.iteration);
  }
  if (state.seconds < 0) throw DamagedCheckpoint("its run time is negative");
  if (header.at("res64") != res64_text(state.res64())) {
    throw DamagedCheckpoint("its residue does not match its header");
  }
  return std::move(state).sealed();
}

// Read back after the checksum was taken, the bytes must give the state, and that must be intact.
bool is_faithful(std::string_view bytes, const TestState& state) {
  try {
    return decode_checkpoint(bytes, state.exponent(), state.kind) == state && state.is_intact();
  } catch (const CheckpointError&) {
    return false;
  }
}

}  // namespace

std::size_t max_checkpoint_bytes(Exponent exponent, TestKind kind) {
  return 2 * max_header_bytes + residue_count(kind) * Residue::byte_count(exponent) + seal_bytes;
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
  Json header{{"test", kind_name(state.kind)},          {"exponent", state.exponent()},
              {"iteration", state.iteration},           {"shift", state.shift},
              {"res64", res64_text(state.res64())},     {"seconds", state.seconds},
              {"min-fft-length", state.min_fft_length}, {"errors", to_json(state.errors)}};
  if (state.kind == TestKind::cert) header["squarings"] = state.squarings;
  if (const auto& gerbicz = state.gerbicz) {
    header["gerbicz"] = {
        {"block", gerbicz->block}, {"interval", gerbicz->interval}, {"checked", gerbicz->checked}};
  }
  if (!label.assignment.empty()) header["assignment"] = label.assignment;
  if (label.is_recorded) header["recorded"] = true;
  std::string bytes;
  bytes.reserve(max_checkpoint_bytes(state.exponent(), state.kind));
  bytes += checkpoint_signature() + header.dump() + "\n";
  bytes += state.residue.to_bytes();
  if (state.gerbicz) bytes += state.gerbicz->product.to_bytes();
  if (state.kind == TestKind::cert) bytes += state.gerbicz.value().start.to_bytes();
  seal(bytes);
  if (!is_faithful(bytes, state)) throw DamagedMemory();
  return bytes;
}

TestState decode_checkpoint(std::string_view bytes, Exponent exponent, TestKind kind) {
  if (bytes.empty()) throw DamagedCheckpoint("it is empty");
  if (!bytes.starts_with(magic)) throw DamagedCheckpoint("it does not start as a checkpoint does");
  auto body = bytes.substr(magic.size(), bytes.size() - seal_bytes - magic.size());
  const auto version = parse_number<unsigned>(take_line(body));
  if (!version) throw DamagedCheckpoint("its version is not a number");

  // The caller may have cut an oversized file short, so only its header can tell what it is.
  const bool oversized = bytes.size() > max_checkpoint_bytes(exponent, kind);
  const bool sound = !oversized && is_sealed(bytes);
  if (*version != format_version) {
    const auto claim = "its format version is " + std::to_string(*version);
    if (sound || oversized) throw CheckpointError(claim + ", which needs a newer lehmer");
    throw DamagedCheckpoint(claim + " and its checksum is wrong");
  }
  if (!sound && !oversized) throw DamagedCheckpoint("its checksum is wrong");

  try {
    const Json header = Json::parse(take_line(body));
    check_identity(header, exponent, kind);
    TestState state = state_from(header, body, {exponent, kind});
    // The bytes may have changed before the state had its fingerprints and its seal.
    if (!is_sealed(bytes)) throw DamagedMemory();
    return state;
  } catch (const Json::exception&) {
    throw DamagedCheckpoint("its header cannot be read");
  }
}

}  // namespace lehmer
