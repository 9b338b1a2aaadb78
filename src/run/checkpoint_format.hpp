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

// No checkpoint of this test is larger, so a reader needs at most one byte more.
std::size_t max_checkpoint_bytes(Exponent exponent, TestKind kind = TestKind::ll);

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
TestState decode_checkpoint(std::string_view bytes, Exponent exponent,
                            TestKind kind = TestKind::ll);

}  // namespace lehmer
