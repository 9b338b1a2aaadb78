// --bench: how long the tests of some exponents would take.
#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "engine/choice/timing.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "run/batch_sizer.hpp"

namespace lehmer {
namespace {

// Returns the row of a report, if one is wanted.
std::string time_engine(Engine& engine, Exponent exponent, const BenchCommand& command,
                        Console& console) {
  const bool on_cpu = engine.is_on_cpu();  // where one iteration may take seconds
  TimingEffort effort{.seconds_per_pass = BatchSizer::target_seconds, .passes = on_cpu ? 3 : 7};
  double squarings = exponent - 2;
  if (command.is_prp) {
    const Gerbicz gerbicz = gerbicz_of(prp_start(exponent, 0));
    effort.gerbicz_block = gerbicz.block;
    squarings = exponent * (1 + 1.0 / gerbicz.longest_interval());  // with those of the checks
  }
  const double seconds = seconds_per_iteration(engine, exponent, effort);
  const double test_seconds = seconds * squarings;
  const auto length = length_text(engine.fft_length());
  console.report({"bench",
                  fmt::format("{:>10}  {:<6} {:>7}  {:>10.1f}  {:>10}", exponent, engine.name(),
                              length, 1e6 * seconds, duration_text(test_seconds)),
                  {{"exponent", exponent},
                   {"engine", std::string(engine.name())},
                   {"fft-length", engine.fft_length().value_or(0)},
                   {"us-per-iteration", 1e6 * seconds},
                   {"test-seconds", test_seconds},
                   {"test", command.is_prp ? "PRP" : "LL"}}});
  if (!command.wants_report) return {};
  return fmt::format("| {} | {} | {} | {:.1f} | {} | {:016x} |\n", exponent, engine.name(), length,
                     1e6 * seconds, duration_text(test_seconds),
                     res64_checked_by_cpu(engine, exponent));
}

std::string compare_engines(Exponent exponent, const BenchCommand& command, EngineRequest request,
                            const Gpu* gpu, Console& console) {
  std::string rows;
  for (const EngineKind kind : gpu_engine_kinds) {
    if (gpu == nullptr) break;
    try {
      request.kind = kind;
      rows += time_engine(*make_supervised(make_factory(request, console), exponent), exponent,
                          command, console);
    } catch (const UsageError& cause) {
      console.notice(fmt::format("Left out: {}.", cause.what()));
    }
  }
  return rows + time_engine(*make_factory({EngineKind::gmp, {}, {}}, console)->make(exponent),
                            exponent, command, console);
}

// In Markdown, for a forum. It holds nothing that tells one machine from another of its kind.
std::string report(const Gpu* gpu, const std::string& rows) {
  auto text = fmt::format("\n**{} {} on {}**\n\n", program_name, program_version, device_name(gpu));
  if (gpu != nullptr) {
    text += fmt::format(
        "- sm_{}, {} multiprocessors, {} MiB of memory, {} KiB of L2 cache\n"
        "- Peak clocks: core {} MHz, memory {} MHz\n- {}\n\n",
        gpu->compute_capability, gpu->multiprocessors, gpu->memory_bytes >> 20,
        gpu->l2_cache_bytes >> 10, gpu->core_megahertz, gpu->memory_megahertz, cuda_versions());
  }
  return text +
         "| Exponent | Engine | Length | us per iteration | Whole test | Residue |\n"
         "|---|---|---|---|---|---|\n" +
         rows +
         "\nEvery timed squaring passed the exact check. Each residue, three steps from a fixed "
         "random start, is the CPU's.";
}

}  // namespace

void run_command(const BenchCommand& command, const EngineRequest& request, Console& console) {
  const auto factory = make_factory(request, console);
  const Gpu* gpu = factory->gpu();
  console.notice(fmt::format("Timing {} iterations on {}.", command.is_prp ? "PRP" : "Lucas-Lehmer",
                             device_name(gpu)));
  console.heading("  exponent  engine  length     us/iter  whole test");
  std::string rows;
  for (const Exponent exponent : command.exponents) {
    rows += command.engines == BenchCommand::Engines::all
                ? compare_engines(exponent, command, request, gpu, console)
                : time_engine(*make_supervised(factory, exponent), exponent, command, console);
  }
  if (command.wants_report) console.paragraph(report(gpu, rows));
}

}  // namespace lehmer
