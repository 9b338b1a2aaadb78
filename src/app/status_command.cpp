// --status: the queue's status as a table.
#include <fmt/chrono.h>

#include <algorithm>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"
#include "queue/status.hpp"

namespace lehmer {
namespace {

std::size_t worker_count(const QueueCommand& queue, const EngineRequest& request) {
  try {
    return worker_requests(queue, request).size();
  } catch (const DeviceUnavailable&) {
    return queue.workers.value_or(1);  // the GPUs are on another machine
  }
}

void report_test(const TestStatus& test, Console& console) {
  const double percent = 100.0 * test.iteration / std::max(test.spec.last_iteration(), 1U);
  Event event{"queued",
              fmt::format("{:>10}  {:<4}  {:<7}  {:>10}  {:>6.2f}%  {:>8}", test.spec.exponent,
                          test.spec.kind->name, test.state(), test.iteration, percent,
                          test.seconds_left ? duration_text(*test.seconds_left) : "-"),
              {{"exponent", test.spec.exponent},
               {"aid", test.aid},
               {"state", test.state()},
               {"iteration", test.iteration},
               {"test", std::string(test.spec.kind->name)}}};
  if (test.seconds_left) event.fields.emplace_back("seconds-left", *test.seconds_left);
  if (!test.device.empty()) {
    event.text += "  " + test.device;
    event.fields.emplace_back("device", test.device);
  }
  console.report(event);
}

void report_total(const fs::path& work_file, const QueueStatus& status, Console& console) {
  const std::size_t count = status.queued.size();
  Event event{"queue",
              fmt::format("{}: {} to do, {} running.", work_file.string(), count, status.running),
              {{"assignments", static_cast<std::int64_t>(count)},
               {"running", static_cast<std::int64_t>(status.running)}}};
  if (const auto seconds = status.seconds_left) {
    const std::tm end =
        platform::local_time(std::time(nullptr) + static_cast<std::time_t>(*seconds));
    event.text += fmt::format(" {} in {}, at {:%Y-%m-%d %H:%M}.",
                              status.running != 0 ? "All done" : "If started now, all done",
                              duration_text(*seconds), end);
    event.fields.emplace_back("seconds-left", *seconds);
  } else if (count != 0) {
    event.text += " The time that it takes is known once a test has run for a moment.";
  }
  console.report(event);
}

}  // namespace

void run_command(const StatusCommand& command, const EngineRequest& request, Console& console) {
  const fs::path& work_file = command.queue.settings.work_file;
  const auto status =
      QueueStatus::read(work_file, ".", [&] { return worker_count(command.queue, request); });
  for (const auto& warning : status.warnings) console.warn(warning);
  if (!status.queued.empty() || !status.others.empty()) {
    console.heading("  exponent  test  state     iteration     done   ends in  on");
  }
  for (const TestStatus& test : status.queued) report_test(test, console);
  if (!status.others.empty()) console.heading("Not from this queue:");
  for (const TestStatus& test : status.others) report_test(test, console);
  for (const auto& notice : status.notices) console.notice(notice);
  report_total(work_file, status, console);
}

}  // namespace lehmer
