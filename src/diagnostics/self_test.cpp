#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "diagnostics/diagnostics.hpp"

namespace lehmer {
namespace {

// Above this the CPU would take minutes to hours for each residue.
constexpr Exponent max_cpu_exponent = 250'000;

bool check_and_report(const KnownResidue& known, Engine& engine, EventSink& events) {
  const auto shift = random_shift(known.exponent);
  const auto outcome = check_known_residue(engine, known, shift);
  auto text = fmt::format("{:>10}  {:<6} {:>7}  {:>9.4f}  {}  ", known.exponent, engine.name(),
                          length_text(engine.fft_length()), outcome.health.round_off,
                          res64_text(outcome.res64));
  text += outcome.passed ? "ok"
                         : fmt::format("FAILED with shift {}: expected {} and round-off up to {}",
                                       shift, res64_text(known.res64), Health::round_off_limit);
  if (!outcome.health.damage.empty()) text += fmt::format("; damage to {}", outcome.health.damage);
  events.report({"self-test",
                 text,
                 {{"exponent", known.exponent},
                  {"iteration", known.iteration},
                  {"engine", std::string(engine.name())},
                  {"fft-length", engine.fft_length().value_or(0)},
                  {"shift", shift},
                  {"round-off", outcome.health.round_off},
                  {"res64", res64_text(outcome.res64)},
                  {"expected", res64_text(known.res64)},
                  {"passed", outcome.passed}}});
  return outcome.passed;
}

}  // namespace

void run_self_test(std::span<const KnownResidue> residues,
                   const std::shared_ptr<EngineFactory>& factory, EventSink& events) {
  const bool on_cpu = factory->gpu() == nullptr;
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;
  for (const KnownResidue& known : residues) {
    if (on_cpu && known.exponent > max_cpu_exponent) {
      ++skipped;
      continue;
    }
    const auto engine =
        make_supervised(factory, known.exponent, 0, &EngineFactory::make_preferring_gpu);
    ++(check_and_report(known, *engine, events) ? passed : failed);
  }

  auto text = fmt::format("Self-test: {} passed, {} failed", passed, failed);
  if (skipped != 0) text += fmt::format(", {} skipped as too large for the CPU", skipped);
  events.report(
      {"self-test-summary", text, {{"passed", passed}, {"failed", failed}, {"skipped", skipped}}});
  if (failed != 0) {
    throw ArithmeticError("the self-test failed: do not trust this machine's results");
  }
}

}  // namespace lehmer
