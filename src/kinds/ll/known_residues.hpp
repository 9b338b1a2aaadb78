// Checks an engine against residues that other programs computed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/engine.hpp"

namespace lehmer {

// The res64 of s_iteration.
struct KnownResidue {
  Exponent exponent;
  std::uint32_t iteration;
  std::uint64_t res64;
};

// A table of selftest/.
std::vector<KnownResidue> parse_known_residues(std::string_view table);

struct SelfTestOutcome {
  std::uint64_t res64;
  Health health;
  bool passed;
};

// One try, with no recovery: excess round-off or damage fails too.
SelfTestOutcome check_known_residue(Engine& engine, const KnownResidue& known, std::uint32_t shift);

}  // namespace lehmer
