// --bench: how long the tests of some exponents would take.
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "drivers/batch_sizer.hpp"
#include "engine/timing.hpp"

namespace lehmer {
namespace {

void time_and_report(Engine& engine, Exponent exponent, Console& console) {
  const bool on_cpu = engine.fft_length() == 0;  // where one iteration may take seconds
  const double seconds = seconds_per_iteration(
      engine, exponent, {.seconds_per_pass = BatchSizer::target_seconds, .passes = on_cpu ? 3 : 7});
  const double test_seconds = seconds * (exponent - 2);
  console.report(
      {"bench",
       fmt::format("{:>10}  {:<6} {:>7}  {:>10.1f}  {:>10}", exponent, engine.name(),
                   length_text(engine.fft_length()), 1e6 * seconds, duration_text(test_seconds)),
       {{"exponent", exponent},
        {"engine", std::string(engine.name())},
        {"fft-length", engine.fft_length()},
        {"us-per-iteration", 1e6 * seconds},
        {"test-seconds", test_seconds}}});
}

void compare_engines(Exponent exponent, EngineRequest request, const Gpu* gpu, Console& console) {
  for (const EngineKind kind : gpu_engine_kinds) {
    if (gpu == nullptr) break;
    try {
      request.kind = kind;
      time_and_report(*make_supervised(make_shared_factory(request, console), exponent), exponent,
                      console);
    } catch (const UsageError& cause) {
      console.notice(fmt::format("Left out: {}.", cause.what()));
    }
  }
  time_and_report(*make_factory({EngineKind::gmp, {}, {}}, console).make(exponent), exponent,
                  console);
}

}  // namespace

void run_command(const BenchCommand& command, const EngineRequest& request, Console& console) {
  const auto factory = make_shared_factory(request, console);
  const Gpu* gpu = factory->gpu();
  console.notice(
      fmt::format("Timing Lucas-Lehmer iterations on {}.", gpu != nullptr ? gpu->name : "the CPU"));
  console.heading("  exponent  engine  length     us/iter  whole test");
  for (const Exponent exponent : command.exponents) {
    if (command.engines == BenchCommand::Engines::all) {
      compare_engines(exponent, request, gpu, console);
    } else {
      time_and_report(*make_supervised(factory, exponent), exponent, console);
    }
  }
}

}  // namespace lehmer
