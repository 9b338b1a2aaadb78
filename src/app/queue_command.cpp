// lehmer without an exponent: the assignments of the work file.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "app/commands.hpp"
#include "app/run_display.hpp"
#include "base/errors.hpp"
#include "queue/assignment_run.hpp"
#include "queue/other_queues.hpp"
#include "queue/workers.hpp"

namespace lehmer {
namespace {

void run_queue(const QueueCommand& command, const std::vector<EngineRequest>& requests,
               Console& console) {
  const RunContext context = program_context(console);
  LiveSettings settings(command.settings);
  WorkQueue queue(command.settings.work_file, context.folder, warn_on(console), context.stop);
  std::vector<Worker> workers;
  for (const EngineRequest& request : requests) {
    const auto index = static_cast<std::int64_t>(workers.size());
    auto name = fmt::format("worker {}", index);
    if (request.device) name += fmt::format(" (GPU {})", *request.device);
    const auto run = [&, name, index](const Job& job, const std::function<void()>& free_gpu) {
      const Assignment& work = job.assignment;
      if (!job.is_retry) {
        console.report({"assignment",
                        fmt::format("M{} from {} goes to {}.", work.exponent,
                                    queue.work_file().string(), name),
                        {{"exponent", work.exponent}, {"aid", work.aid}, {"worker", index}}});
      }
      TestPlan plan = settings.plan_for(work, request);
      plan.workers = requests.size();
      plan.on_gpu_free = free_gpu;
      RunDisplay display(console, settings, work);
      run_assignment(queue, job, std::move(plan), context, display);
    };
    workers.push_back({name, [&] { make_factory(request, console); }, run});
  }
  if (workers.size() > 1) console.give_up_bar();
  const auto keys = listen_for_keys(settings, console);
  run_workers(queue, workers, command.wait ? WhenIdle::wait : WhenIdle::exit, context);
}

}  // namespace

std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request) {
  std::vector<int> devices = command.settings.devices.listed;
  if (command.settings.devices.all && request.kind == EngineKind::gmp) {
    devices = {0};
  } else if (command.settings.devices.all) {
    try {
      for (const Gpu& gpu : list_gpus_within(supervision_of(request))) devices.push_back(gpu.index);
    } catch (const DeviceUnavailable& cause) {
      throw DeviceUnavailable(fmt::format("cannot use any GPU: {}", cause.what()));
    }
  }
  std::vector<EngineRequest> requests(
      command.workers.value_or(std::max<std::size_t>(devices.size(), 1)), request);
  for (std::size_t i = 0; i < requests.size() && !devices.empty(); ++i) {
    requests[i].device = devices[i % devices.size()];
  }
  return requests;
}

void run_command(const QueueCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  if (!command.wait && !Intake(command.settings.work_file).has_any_file()) {
    const auto others = unserved_work(command.settings.work_file, ".");
    for (const auto& sentence : others) console.notice(sentence);
    if (!others.empty()) return;
    return console.notice(fmt::format(
        "There is no {}, and so no work. To test one exponent: lehmer 86243 (-h for help)",
        command.settings.work_file.string()));
  }
  const auto requests = worker_requests(command, request);
  console.open_log(log_file);
  run_queue(command, requests, console);
}

}  // namespace lehmer
