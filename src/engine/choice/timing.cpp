#include "engine/choice/timing.hpp"

#include <algorithm>
#include <vector>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "engine/gmp/gmp_engine.hpp"

namespace lehmer {

Exponent typical_exponent(EngineKind kind, std::uint32_t fft_length) {
  const Exponent limit = length_limits(kind).limit(fft_length);
  return prime_at_most(std::min(limit - limit / 50, max_exponent));
}

double seconds_per_iteration(Engine& engine, Exponent exponent, TimingEffort effort) {
  const Reg x = engine.new_reg();
  engine.load(x, Residue::random(exponent, 1));
  std::optional<std::pair<Reg, Multiplicand>> gerbicz;
  if (effort.gerbicz_block != 0) {
    gerbicz.emplace(engine.new_reg(), engine.new_multiplicand());
    engine.copy(gerbicz->first, x);
  }
  const auto run = [&](std::uint32_t count) {
    const Stopwatch stopwatch;
    if (!gerbicz) engine.square(x, count, Step::lucas_lehmer(exponent / 3));
    for (std::uint32_t done = 0; gerbicz && done < count; done += effort.gerbicz_block) {
      engine.square(x, std::min(count - done, effort.gerbicz_block), Step::plain());
      if (count - done < effort.gerbicz_block) break;
      engine.prepare(gerbicz->second, x);
      engine.mul(gerbicz->first, gerbicz->second);
    }
    if (!engine.finish().is_sound()) {
      throw ArithmeticError("a check failed while timing M" + std::to_string(exponent) + " at " +
                            length_text(engine.fft_length()));
    }
    return stopwatch.seconds();
  };

  // A transform's batch starts and ends with a conversion, which a real batch hardly feels.
  std::uint32_t count = engine.fft_length() ? 33 : 1;
  run(count);  // loads the kernels
  for (double seconds = run(count); seconds < effort.seconds_per_pass / 2; seconds = run(count)) {
    count = static_cast<std::uint32_t>(count * std::min(effort.seconds_per_pass / seconds, 64.0));
  }

  std::vector<double> passes(static_cast<std::size_t>(effort.passes));
  for (double& seconds : passes) seconds = run(count);
  std::sort(passes.begin(), passes.end());
  return passes.at((passes.size() - 1) / 2) / count;
}

std::uint64_t res64_checked_by_cpu(Engine& engine, Exponent exponent) {
  const auto run = [&](Engine& on) {
    const Reg x = on.new_reg();
    on.load(x, Residue::random(exponent, 1));
    on.square(x, 3, Step::lucas_lehmer(exponent / 3));
    return on.store(x);
  };
  const Residue result = run(engine);
  if (!engine.finish().is_sound() || result != run(*make_gmp_engine(exponent))) {
    throw ArithmeticError("a residue of M" + std::to_string(exponent) + " at " +
                          length_text(engine.fft_length()) + " is not the CPU's");
  }
  return result.res64(0);
}

}  // namespace lehmer
