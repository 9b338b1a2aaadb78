#include "kinds/ll/known_residues.hpp"

#include "base/text.hpp"
#include "run/state.hpp"

namespace lehmer {

std::vector<KnownResidue> parse_known_residues(std::string_view table) {
  std::vector<KnownResidue> residues;
  for (const auto& fields : table_rows(table)) {
    residues.push_back({parse_exponent(fields.at(0)),
                        parse_number<std::uint32_t>(fields.at(1)).value(),
                        parse_number<std::uint64_t>(fields.at(2), 16).value()});
  }
  return residues;
}

SelfTestOutcome check_known_residue(Engine& engine, const KnownResidue& known,
                                    std::uint32_t shift) {
  const Reg x = engine.new_reg();
  engine.load(x, TestState::ll_start(known.exponent, shift).residue);
  engine.square(x, known.iteration, Step::lucas_lehmer(shift));
  const auto res64 = engine.store(x).res64(shift_after(known.exponent, shift, known.iteration));
  const Health health = engine.finish();
  return {res64, health, res64 == known.res64 && health.is_sound()};
}

}  // namespace lehmer
