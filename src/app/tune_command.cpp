// -cufftbench: times a range of lengths, and keeps the table that later runs choose from.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/choice/timing.hpp"
#include "engine/supervisor.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

struct Trial {
  EngineKind kind;
  LengthLimits::Row row;
};

std::vector<Trial> trials_in_range(const TuneCommand& command, const EngineRequest& request) {
  std::vector<Trial> trials;
  for (const EngineKind kind : gpu_engine_kinds) {
    if (request.kind && request.kind != kind) continue;
    for (const auto& row : length_limits(kind).rows()) {
      const auto k = (row.fft_length + 1023) / 1024;
      if (command.from_k <= k && k <= command.to_k) trials.push_back({kind, row});
    }
  }
  if (trials.empty()) {
    throw UsageError(
        fmt::format("there is no FFT length from {}K to {}K", command.from_k, command.to_k));
  }
  return trials;
}

double time_and_report(const Trial& trial, const Gpu& gpu, int passes, double timeout_seconds,
                       Console& console) {
  const auto [fft_length, limit] = trial.row;
  const Exponent exponent = typical_exponent(trial.kind, fft_length);
  // As one job, so that the timing is like the factory's.
  const auto time = [=] {
    const auto engine = make_gpu_engine(gpu, trial.kind, exponent, trial.row.fft_length);
    return 1e6 * seconds_per_iteration(*engine, exponent, {.passes = passes});
  };
  auto patience = Supervisor::for_a_start(timeout_seconds);
  patience.seconds += passes;
  const double microseconds = Supervisor(platform::stop_requested).run(patience, time);
  console.report({"timing",
                  fmt::format("{:<6} {:>7}  {:>12}  {:>10.1f}", engine_name(trial.kind),
                              length_text(fft_length), limit, microseconds),
                  {{"engine", std::string(engine_name(trial.kind))},
                   {"fft-length", fft_length},
                   {"max-exponent", limit},
                   {"us-per-iteration", microseconds}}});
  return microseconds;
}

}  // namespace

void run_command(const TuneCommand& command, const EngineRequest& request, Console& console) {
  auto trials = trials_in_range(command, request);
  const Gpu gpu = required_gpu(request, console);
  std::erase_if(trials, [&](Trial t) { return !can_run(gpu, t.kind, t.row.fft_length); });
  for (const EngineKind kind : gpu_engine_kinds) {
    if (std::ranges::count(trials, kind, &Trial::kind) == 0) continue;
    if (const auto cause = missing_library(kind)) {
      if (request.kind) throw UsageError(*cause);
      console.notice(fmt::format("Left out: {}.", *cause));
      std::erase_if(trials, [&](Trial t) { return t.kind == kind; });
    }
  }
  auto store = TimingStore::in_user_cache();
  TimingTable table(gpu.name);
  const auto file = store.add(table);  // fails now rather than after the work

  platform::catch_stop_signals();
  console.notice(fmt::format("Timing {} lengths on {}.", trials.size(), gpu.name));
  console.heading("engine  length  max exponent     us/iter");
  for (const Trial& trial : trials) {
    if (platform::stop_requested()) break;
    try {
      table.set(trial.kind, trial.row.fft_length,
                time_and_report(trial, gpu, command.passes, request.timeout_seconds, console));
    } catch (const Interrupted&) {
      break;
    }
    store.add(table);
  }
  console.notice(fmt::format("The timings are in {}.", file.string()));
}

}  // namespace lehmer
