// A missing GPU must not turn hours of work into years.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "engine/choice/timing.hpp"
#include "engine/gmp/gmp_engine.hpp"
#include "run/context.hpp"

namespace lehmer {

// One squaring of a large exponent takes seconds, so a smaller one is timed and scaled by p log p.
inline double seconds_on_cpu(Exponent exponent, double squarings) {
  const Exponent timed = std::min<Exponent>(exponent, 2'976'221);
  const double seconds = seconds_per_iteration(*make_gmp_engine(timed), timed, {0.002, 3});
  return squarings * seconds * exponent * std::log(exponent) / (timed * std::log(timed));
}

// Throws DeviceUnavailable if the squarings would fall to the CPU unasked, and take it over a day.
inline void refuse_crawl(EngineRequest request, Exponent exponent, double squarings,
                         const RunContext& context) {
  constexpr double day = 24 * 60 * 60;
  constexpr double slowest_seconds_per_bit = 1e-6;  // a hundred times a laptop's
  if (request.kind || request.device || squarings * exponent * slowest_seconds_per_bit < day)
    return;
  try {
    request.device = 0;
    static_cast<void>(context.make_factory(request));
  } catch (const DeviceUnavailable& cause) {
    const double seconds = seconds_on_cpu(exponent, squarings);
    if (seconds <= day) return;
    throw DeviceUnavailable(
        fmt::format("{}. The CPU would need about {} for M{}; give --engine gmp if you want that",
                    cause.what(), duration_text(seconds), exponent));
  }
}

}  // namespace lehmer
