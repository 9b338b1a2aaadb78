// lehmer without an exponent: the assignments of the work file.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "app/keys.hpp"
#include "app/test_run.hpp"
#include "app/workers.hpp"
#include "base/errors.hpp"
#include "platform/platform.hpp"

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
      workers.push_back({.name = name,
                         .open = [&] { make_factory(request, console_); },
                         .run =
                             [this, &request, name, index = workers.size()](
                                 const Job& job, const std::function<void()>& free_gpu) {
                               announce(job.assignment, name, index);
                               run_job(job, request, free_gpu);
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

  void run_job(const Job& job, const EngineRequest& request,
               const std::function<void()>& free_gpu) {
    const Assignment& assignment = job.assignment;
    using Watcher = TestPlan::Watcher;
    TestRun test({.work = assignment,
                  .request = request,
                  .wished_length =
                      assignment.fft_length ? assignment.fft_length : command_.settings.fft_length,
                  .watcher = command_.worker_number ? Watcher::prpll : Watcher::cudalucas,
                  .worker_number = command_.worker_number.value_or(0),
                  .on_gpu_free = free_gpu},
                 settings_, console_);

    const auto earlier = test.earlier_result();
    if (has_result(assignment)) {
      console_.notice(fmt::format("This assignment has its result in {} already.",
                                  command_.settings.results_file.string()));
      if (earlier) test.after_result();
      queue_.finish(job, [](const std::string& /*aid*/) {});
      if (earlier) test.remove_files();
      return;
    }
    // Then a crash has left the files of another assignment of this exponent.
    if (earlier &&
        (earlier->aid != assignment.aid || earlier->divisor != product_of(assignment.factors))) {
      test.remove_files();
    }

    if (!test.run()) return;
    test.record_result(assignment.aid,
                       [&](const TestRun::Record& record) { queue_.finish(job, record); });
    test.remove_files();
  }

  bool has_result(const Assignment& assignment) {
    if (assignment.aid.empty()) return false;
    const FileLock lock(command_.settings.results_file, warn_on(console_));
    return std::ranges::any_of(
        recorded_results(command_.settings.results_file, assignment.exponent, assignment.kind),
        [&](const RecordedResult& result) { return result.aid == assignment.aid; });
  }

  const QueueCommand& command_;
  Console& console_;
  LiveSettings settings_;
  WorkQueue queue_;
};

bool has_any_file(const std::filesystem::path& work_file) {
  return exists(work_file) || std::ranges::any_of(WorkFile::add_files_of(work_file),
                                                  [](const auto& file) { return exists(file); });
}

}  // namespace

std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request) {
  std::vector<int> devices = command.settings.devices.listed;
  if (command.settings.devices.all && request.kind == EngineKind::gmp) {
    devices = {0};
  } else if (command.settings.devices.all) {
    try {
      for (const Gpu& gpu : list_gpus()) devices.push_back(gpu.index);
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
  if (!command.wait && !has_any_file(command.settings.work_file)) {
    return console.notice(fmt::format(
        "There is no {}, and so no work. To test one exponent: lehmer 86243 (-h for help)",
        command.settings.work_file.string()));
  }
  const auto requests = worker_requests(command, request);
  console.open_log(log_file);
  QueueRun(command, console).run(requests);
}

}  // namespace lehmer
