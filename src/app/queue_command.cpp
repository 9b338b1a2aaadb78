// lehmer without an exponent: the assignments of the work file.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "app/keys.hpp"
#include "base/errors.hpp"
#include "platform/platform.hpp"
#include "queue/assignment_run.hpp"
#include "queue/other_queues.hpp"
#include "queue/workers.hpp"

namespace lehmer {
namespace {

class QueueRun {
 public:
  QueueRun(const QueueCommand& command, Console& console)
      : command_(command),
        console_(console),
        settings_(command.settings),
        queue_(command.settings.work_file, ".", warn_on(console)) {}

  void run(const std::vector<EngineRequest>& requests) {
    std::vector<Worker> workers;
    for (const EngineRequest& request : requests) {
      auto name = fmt::format("worker {}", workers.size());
      if (request.device) name += fmt::format(" (GPU {})", *request.device);
      workers.push_back(
          {.name = name,
           .open = [&] { make_factory(request, console_); },
           .run =
               [this, &request, name, index = workers.size(), count = requests.size()](
                   const Job& job, const std::function<void()>& free_gpu) {
                 if (!job.is_retry) announce(job.assignment, name, index);
                 run_assignment(queue_, job,
                                {.work = job.assignment,
                                 .request = request,
                                 .wished_length = command_.settings.fft_length,
                                 .workers = count,
                                 .on_gpu_free = free_gpu},
                                settings_, console_);
               }});
    }
    if (workers.size() > 1) console_.give_up_bar();
    const auto keys = listen_for_keys(settings_, console_);
    run_workers(queue_, workers, command_.wait ? WhenIdle::wait : WhenIdle::exit, console_);
  }

 private:
  void announce(const Assignment& assignment, const std::string& name, std::size_t index) {
    console_.report({"assignment",
                     fmt::format("M{} from {} goes to {}.", assignment.exponent,
                                 command_.settings.work_file.string(), name),
                     {{"exponent", assignment.exponent},
                      {"aid", assignment.aid},
                      {"worker", static_cast<std::int64_t>(index)}}});
  }

  const QueueCommand& command_;
  Console& console_;
  LiveSettings settings_;
  WorkQueue queue_;
};

}  // namespace

std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request) {
  std::vector<int> devices = command.settings.devices.listed;
  if (command.settings.devices.all && request.kind == EngineKind::gmp) {
    devices = {0};
  } else if (command.settings.devices.all) {
    try {
      for (const Gpu& gpu : list_gpus_within(request.timeout_seconds)) devices.push_back(gpu.index);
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
  if (!command.wait && !Intake(command.settings.work_file, {}).has_any_file()) {
    const auto others = unserved_work(command.settings.work_file);
    for (const auto& sentence : others) console.notice(sentence);
    if (!others.empty()) return;
    return console.notice(fmt::format(
        "There is no {}, and so no work. To test one exponent: lehmer 86243 (-h for help)",
        command.settings.work_file.string()));
  }
  const auto requests = worker_requests(command, request);
  console.open_log(log_file);
  QueueRun(command, console).run(requests);
}

}  // namespace lehmer
