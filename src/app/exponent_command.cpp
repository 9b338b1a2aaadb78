// lehmer EXPONENT
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "app/keys.hpp"
#include "base/errors.hpp"
#include "platform/platform.hpp"
#include "queue/assignment_run.hpp"
#include "queue/other_queues.hpp"

namespace lehmer {
namespace {

UsageError being_tested(Exponent exponent) {
  return UsageError{fmt::format("another lehmer is testing M{} in this folder", exponent)};
}

std::optional<Claim> claim_here(Exponent exponent, Console& console) {
  std::optional<Claim> claim;
  try {
    claim = Claim::try_take({"."}, exponent);
  } catch (const FileError& cause) {
    console.warn(fmt::format("{}, so nothing keeps a second lehmer off this test", cause.what()));
    return std::nullopt;
  }
  if (!claim) throw being_tested(exponent);
  return claim;
}

struct Listing {
  std::filesystem::path work_file;
  Assignment line;
};

// A line of this very work, or else one that has the same checkpoint files.
std::optional<Listing> find_listing(const TestCommand& command) {
  auto files = other_work_files(command.settings.work_file);
  files.insert(files.begin(), command.settings.work_file);
  std::optional<Listing> found;
  for (const auto& file : files) {
    for (const Assignment& line : assignments_in(file)) {
      if (line.same_work_as(command.work)) return {{file, line}};
      if (TestSpec{line} == TestSpec{command.work}) found = {file, line};
    }
  }
  return found;
}

// False if the line has gone meanwhile.
bool run_as_assignment(const TestCommand& command, const std::filesystem::path& work_file,
                       TestPlan plan, Console& console) {
  Settings settings = command.settings;
  if (work_file != settings.work_file) {
    if (settings.worker_number || WorkFile::worker_number_of(work_file)) {
      settings.results_file = Settings{}.results_file;
    }
    settings.use_work_file(work_file);
  }
  WorkQueue queue(work_file, ".", warn_on(console));
  const auto offer =
      queue.take([&](const Assignment& line) { return line.same_work_as(command.work); });
  if (!offer.job && offer.taken_by_others != 0) throw being_tested(command.work.exponent);
  if (!offer.job) return false;
  console.open_log(log_file);
  console.notice(fmt::format("{} lists M{}, so this runs as that assignment.", work_file.string(),
                             command.work.exponent));
  LiveSettings live(std::move(settings));
  const auto keys = listen_for_keys(live, console);
  run_assignment(queue, *offer.job, std::move(plan), live, console);
  return true;
}

}  // namespace

void run_command(const TestCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  make_factory(request, console);  // a missing GPU is refused before any file is made
  TestPlan plan{.work = command.work,
                .request = request,
                .wished_length = command.settings.fft_length,
                .shift = command.shift,
                .audience = command.report ? Audience::gimps : Audience::user};
  if (const auto listing = find_listing(command)) {
    if (!listing->line.same_work_as(command.work)) {
      plan.related_line = listing->line;
    } else if (run_as_assignment(command, listing->work_file, plan, console)) {
      return;
    }
  }
  const auto claim = claim_here(command.work.exponent, console);
  console.open_log(log_file);
  LiveSettings settings(command.settings);
  const auto keys = listen_for_keys(settings, console);
  TestRun test(std::move(plan), settings, console);
  if (!test.run()) return;
  test.record_result();
  test.remove_files();
}

}  // namespace lehmer
