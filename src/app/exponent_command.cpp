// lehmer EXPONENT
#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/run_display.hpp"
#include "app/run_services.hpp"
#include "base/errors.hpp"
#include "queue/assignment_run.hpp"
#include "queue/other_queues.hpp"
#include "run/memory_run.hpp"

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

TestPlan plan_of(const TestCommand& command, const EngineRequest& request, RunServices& services,
                 const fs::path& work_file = {}) {
  TestPlan plan = services.plan_for(command.work, request, work_file);
  plan.shift = command.shift;
  plan.audience = command.report ? TestPlan::Audience::gimps : TestPlan::Audience::user;
  return plan;
}

void run_in_folder(const TestCommand& command, const EngineRequest& request, RunServices& services,
                   RunDisplay& display, Console& console) {
  const RunContext context = program_context(console);
  const Assignment& work = command.work;
  const auto listing = find_listing(work, command.settings.work_file, context.folder);
  const bool is_listed = listing && listing->line.same_work_as(work);
  std::optional<WorkQueue> queue;
  if (is_listed) queue.emplace(listing->work_file, context.folder, warn_on(console), context.stop);
  const auto is_this = [&](const Assignment& line) { return line.same_work_as(work); };
  const auto offer = queue ? queue->take(is_this, WorkQueue::Preludes::left_out)
                           : WorkQueue::Offer{};  // it may have gone by now
  if (offer.job) {
    console.notice(fmt::format("{} lists M{}, so this runs as that assignment.",
                               listing->work_file.string(), work.exponent));
    return run_assignment(*offer.job, plan_of(command, request, services, listing->work_file),
                          context, display);
  }
  if (offer.taken_by_others != 0) throw being_tested(work.exponent);
  const auto claim = claim_here(work.exponent, console);
  TestPlan plan = plan_of(command, request, services);
  if (listing && !is_listed) plan.related_line = listing->line;
  run_unlisted(plan, context, display);
}

}  // namespace

std::optional<Result> run_one_test(const TestCommand& command, const EngineRequest& request,
                                   RunServices& services, Console& console) {
  RunDisplay display(console, services.settings, command.work);
  try {
    if (command.leaves_no_files) {
      static const TimingStore no_store(std::nullopt);
      const RunContext context{console, platform::stop_requested, ".", no_store};
      if (MemoryRun(plan_of(command, request, services), context, display).run())
        display.recorded();
    } else {
      run_in_folder(command, request, services, display, console);
    }
  } catch (const Error& cause) {
    note_failure(cause, request, console);
    throw;
  }
  return display.result();
}

void run_command(const TestCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  make_factory(request, console);  // a missing GPU is refused before any file is made
  RunServices services(command.settings, console, scope_of(command));
  services.listen_for_keys();
  run_one_test(command, request, services, console);
}

}  // namespace lehmer
