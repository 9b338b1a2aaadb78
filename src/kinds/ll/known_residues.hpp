// Checks an engine against residues that other programs computed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "kinds/ll/kind.hpp"

namespace lehmer {

// The res64 of s_iteration.
struct KnownResidue {
  Exponent exponent;
  std::uint32_t iteration;
  std::uint64_t res64;
};

// A table of selftest/.
inline std::vector<KnownResidue> parse_known_residues(std::string_view table) {
  std::vector<KnownResidue> residues;
  for (const auto& fields : table_rows(table)) {
    residues.push_back({parse_exponent(fields.at(0)),
                        parse_number<std::uint32_t>(fields.at(1)).value(),
                        parse_number<std::uint64_t>(fields.at(2), 16).value()});
  }
  return residues;
}

struct SelfTestOutcome {
  std::uint64_t res64;
  Health health;
  bool passed;
};

// One try, with no recovery: excess round-off or damage fails too.
inline SelfTestOutcome check_known_residue(Engine& engine, const KnownResidue& known,
                                           std::uint32_t shift) {
  const Reg x = engine.new_reg();
  engine.load(x, ll_start(known.exponent, shift).residue);
  engine.square(x, known.iteration, Step::lucas_lehmer(shift));
  const auto res64 = engine.store(x).res64(shift_after(known.exponent, shift, known.iteration));
  const Health health = engine.finish();
  return {res64, health, res64 == known.res64 && health.is_sound()};
}

}  // namespace lehmer
