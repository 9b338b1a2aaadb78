#include "kinds/prp/proof/progress.hpp"

#include <fmt/core.h>

namespace lehmer {

ProofDisplay::ProofDisplay(Console& console, Exponent exponent, std::string_view stage)
    : console_(console), exponent_(exponent), stage_(stage) {
  report(0);
}

void ProofDisplay::advanced(double fraction) {
  if (since_line_.seconds() >= 10) report(fraction);
  if (since_bar_.seconds() < 0.1) return;
  since_bar_ = {};
  console_.show_bar(fmt::format("M{}", exponent_), fraction,
                    fmt::format("{:5.1f}%  {} the proof", 100 * fraction, stage_));
}

void ProofDisplay::report(double fraction) {
  since_line_ = {};
  console_.progress(
      {"proof-progress",
       fmt::format("M{}  {} the proof ({:.1f}%)", exponent_, stage_, 100 * fraction),
       {{"exponent", exponent_}, {"stage", std::string(stage_)}, {"fraction", fraction}}});
}

}  // namespace lehmer
