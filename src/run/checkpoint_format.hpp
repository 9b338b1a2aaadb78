// The bytes of a checkpoint, as docs/formats.md describes them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "run/state.hpp"

namespace lehmer {

// The bytes are not what was written, so an older generation is worth a try. A plain
// CheckpointError means a sound file that this test must leave alone.
struct DamagedCheckpoint : CheckpointError {
  using CheckpointError::CheckpointError;
};

// No file with one residue is larger, and no checkpoint of this test.
std::size_t max_save_bytes(Exponent exponent);
std::size_t max_checkpoint_bytes(const TestSpec& test);

// A member of a header. Throws DamagedCheckpoint if it is out of range.
std::uint32_t count_in(const Json& object, const char* key, std::uint32_t max = UINT32_MAX);

// What every checkpoint of this version starts with.
std::string checkpoint_signature();

// Whose test a checkpoint is of, and whether that is over.
struct CheckpointLabel {
  bool operator==(const CheckpointLabel&) const = default;

  std::string assignment{};  // a digest of the work line; empty for a test from the command line
  bool is_recorded = false;
};

// Of bytes that decode.
CheckpointLabel label_of_checkpoint(std::string_view bytes);

// Both throw DamagedMemory if the state or the bytes change on the way.
std::string encode_checkpoint(const TestState& state, const CheckpointLabel& label = {});
TestState decode_checkpoint(std::string_view bytes, const TestSpec& test);

}  // namespace lehmer
