// lehmer EXPONENT
#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/run_display.hpp"
#include "base/errors.hpp"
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

// Those that `lehmer WORK_FILE` would have.
Settings settings_for(const fs::path& work_file, Settings settings) {
  if (work_file == settings.work_file) return settings;
  if (settings.worker_number || WorkFile::worker_number_of(work_file)) {
    settings.results_file = Settings{}.results_file;
  }
  settings.use_work_file(work_file);
  return settings;
}

}  // namespace

void run_command(const TestCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  const RunContext context = program_context(console);
  const Assignment& work = command.work;
  make_factory(request, console);  // a missing GPU is refused before any file is made
  const auto listing = find_listing(work, command.settings.work_file, context.folder);
  const bool is_listed = listing && listing->line.same_work_as(work);
  const Settings as_listed =
      is_listed ? settings_for(listing->work_file, command.settings) : command.settings;
  std::optional<WorkQueue> queue;
  if (is_listed) queue.emplace(listing->work_file, context.folder, warn_on(console), context.stop);
  const auto is_this = [&](const Assignment& line) { return line.same_work_as(work); };
  const auto offer = queue ? queue->take(is_this, WorkQueue::Preludes::left_out)
                           : WorkQueue::Offer{};  // it may have gone by now
  if (!offer.job && offer.taken_by_others != 0) throw being_tested(work.exponent);
  const auto claim = offer.job ? std::nullopt : claim_here(work.exponent, console);

  console.open_log(log_file);
  LiveSettings settings(offer.job ? as_listed : command.settings);
  const auto keys = listen_for_keys(settings, console);
  RunDisplay display(console, settings, work);
  TestPlan plan = settings.plan_for(work, request);
  plan.shift = command.shift;
  plan.audience = command.report ? TestPlan::Audience::gimps : TestPlan::Audience::user;
  if (listing && !is_listed) plan.related_line = listing->line;
  if (!offer.job) return run_unlisted(plan, context, display);
  console.notice(fmt::format("{} lists M{}, so this runs as that assignment.",
                             listing->work_file.string(), work.exponent));
  run_assignment(*queue, *offer.job, std::move(plan), context, display);
}

}  // namespace lehmer
