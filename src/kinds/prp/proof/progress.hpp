// Tells the user how the building or the verifying of a proof is going.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "base/stopwatch.hpp"
#include "math/exponent.hpp"
#include "run/context.hpp"

namespace lehmer {

class ProofProgress {
 public:
  // `stage` is "building" or "verifying".
  ProofProgress(EventSink& events, Exponent exponent, std::string_view stage)
      : events_(events), exponent_(exponent), stage_(stage) {
    report(0);
  }

  void advanced(double fraction) {
    if (since_line_.seconds() >= 10) report(fraction);
    if (since_bar_.seconds() < 0.1) return;
    since_bar_ = {};
    events_.show_bar(fmt::format("M{}", exponent_), fraction,
                     fmt::format("{:5.1f}%  {} the proof", 100 * fraction, stage_));
  }

 private:
  void report(double fraction) {
    since_line_ = {};
    events_.progress(
        {"proof-progress",
         fmt::format("M{}  {} the proof ({:.1f}%)", exponent_, stage_, 100 * fraction),
         {{"exponent", exponent_}, {"stage", std::string(stage_)}, {"fraction", fraction}}});
  }

  EventSink& events_;
  Exponent exponent_;
  std::string_view stage_;
  Stopwatch since_bar_;
  Stopwatch since_line_;
};

}  // namespace lehmer
