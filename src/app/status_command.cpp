// --status, and its view as lines and JSON events.
#include <algorithm>

#include "app/commands.hpp"
#include "app/status_views.hpp"
#include "queue/intake.hpp"
#include "run/outboxes.hpp"

namespace lehmer {
namespace {

std::size_t worker_count(const QueueCommand& queue, const EngineRequest& request) {
  try {
    return worker_requests(queue, request).size();
  } catch (const DeviceUnavailable&) {
    return queue.workers.value_or(1);  // the GPUs are on another machine
  }
}

FolderStatus read_status(const QueueCommand& queue, const EngineRequest& request) {
  auto results_files = queue.results_files();
  results_files.emplace_back(unsent_results_file);
  return {QueueStatus::read(queue.files(), results_files, ".",
                            [&] { return worker_count(queue, request); }),
          find_leftovers(queue.files()).unneeded, std::time(nullptr)};
}

std::string counted(std::uint32_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

Event event_of(const TestStatus& test) {
  Event event{
      "queued",
      fmt::format("{:>10}  {:<4}  {:<7}  {:>10}  {:>6.2f}%  {:>8}", test.spec.exponent,
                  test.spec.kind->name, test.state(), test.iteration, 100 * test.fraction_done(),
                  test.seconds_left ? duration_text(*test.seconds_left) : "-"),
      {{"exponent", test.spec.exponent},
       {"aid", test.aid},
       {"state", test.state()},
       {"iteration", test.iteration},
       {"test", std::string(test.spec.kind->name)},
       {"work-file", test.work_file.string()}}};
  if (test.seconds_left) event.fields.emplace_back("seconds-left", *test.seconds_left);
  if (!test.device.empty()) {
    event.text += "  " + test.device;
    event.fields.emplace_back("device", test.device);
  }
  return event;
}

Event event_of(const CardStatus& card, std::int64_t now) {
  Event event{"card",
              fmt::format("{}: {}", card_label(card), card.state_name()),
              {{"host", card.host},
               {"index", card.index},
               {"name", card.name},
               {"pci-bus-id", card.pci_bus_id},
               {"state", card.state_name()},
               {"updated", card.updated},
               {"errors", card.errors},
               {"recoveries", card.recoveries}}};
  const auto add = [&](std::string_view key, Event::Value value, const std::string& text = "") {
    event.fields.emplace_back(key, std::move(value));
    event.text += text;
  };
  const auto& [celsius, watts, throttling] = card.sensors;
  if (card.exponent != 0) add("exponent", card.exponent, fmt::format(" on M{}", card.exponent));
  if (card.microseconds != 0) {
    add("us-per-iteration", card.microseconds, fmt::format(", {:.1f} us/iter", card.microseconds));
  }
  if (celsius) add("celsius", *celsius, fmt::format(", {:.0f} C", *celsius));
  if (watts) add("watts", *watts, fmt::format(", {:.0f} W", *watts));
  if (const auto causes = throttling_text(card.sensors); throttling) {
    add("throttling", causes, causes.empty() ? ", not throttled" : ", throttled by " + causes);
  }
  event.text += fmt::format("; {}, {}.", counted(card.errors, "error", "errors"),
                            counted(card.recoveries, "recovery", "recoveries"));
  if (card.errors != 0) {
    add("last-error", card.last_error, " " + trouble_text(card, now));
    add("last-error-time", card.last_error_time);
  }
  if (card.next_try != 0) add("next-try", card.next_try);
  return event;
}

Event event_of(const LastResult& result) {
  return {"last-result",
          fmt::format("{:>10}  {:<5} {:<2}  {} UTC  {}", result.exponent, result.worktype,
                      result.status, result.time, result.detail),
          {{"exponent", result.exponent},
           {"worktype", result.worktype},
           {"status", result.status},
           {"detail", result.detail},
           {"timestamp", result.time}}};
}

void report_obstacles(const FolderStatus& status, Console& console) {
  for (const auto& notice : status.notices) console.notice(notice);
  for (const auto& [file, number, cause] : status.skipped) {
    if (console.format() != Console::Format::json) break;  // the warnings have said it
    console.report(
        {"skipped",
         "",
         {{"file", file.string()}, {"line", static_cast<std::int64_t>(number)}, {"cause", cause}}});
  }
  for (const ForeignLock& lock : status.locks) {
    console.report({"lock",
                    lock_text(lock),
                    {{"file", lock.file.string()},
                     {"seconds", lock.seconds_old},
                     {"awaited", lock.is_awaited}}});
  }
  for (const LeftoverResidues& leftover : status.leftovers) {
    console.report({"leftover",
                    leftover_text(leftover),
                    {{"exponent", leftover.exponent},
                     {"folder", leftover.place.string()},
                     {"bytes", static_cast<std::int64_t>(leftover.bytes)}}});
  }
  if (const auto text = request_text(status); !text.empty()) console.notice(text);
}

void report_status(const FolderStatus& status, Console& console) {
  for (const auto& warning : status.warnings) console.warn(warning);
  if (!status.results.empty()) console.heading("Last results:");
  for (const LastResult& result : status.results) console.report(event_of(result));
  for (const CardStatus& card : status.runs.cards) console.report(event_of(card, status.time));
  if (!status.queued.empty() || !status.others.empty()) {
    console.heading("  exponent  test  state     iteration     done   ends in  on");
  }
  for (const TestStatus& test : status.queued) console.report(event_of(test));
  if (!status.others.empty()) console.heading("Not from this queue:");
  for (const TestStatus& test : status.others) console.report(event_of(test));
  report_obstacles(status, console);
  Event total{"queue",
              total_text(status),
              {{"assignments", std::ssize(status.queued)},
               {"running", static_cast<std::int64_t>(status.running)},
               {"paused", status.is_paused},
               {"finishing", status.runs.is_finishing}}};
  if (status.seconds_left) total.fields.emplace_back("seconds-left", *status.seconds_left);
  console.report(total);
}

void write_document(const StatusCommand& command, const EngineRequest& request, Console& console) {
  const bool is_page = command.view == StatusCommand::View::page;
  const auto status = read_status(command.queue, request);
  const auto text = is_page ? status_page(status) : status_metrics(status);
  if (!command.file) return console.write_document(text);
  // Both views name lehmer at once, so that a slip of the pen costs no other file.
  constexpr std::size_t start_bytes = 64;
  const auto is_ours = [&](std::string_view start) {
    return start.empty() || start == text.substr(0, start_bytes);
  };
  if (OwnedFile(*command.file, start_bytes, is_ours).is_stranger()) {
    throw UsageError(command.file->string() +
                     " holds something else; name another file, or move it");
  }
  replace_file(end_of_links(*command.file), text);
}

}  // namespace

std::string trouble_text(const CardStatus& card, std::int64_t now) {
  if (card.errors == 0) return "";
  auto text = fmt::format("The last error, at {}: {}.", local_time_text(card.last_error_time),
                          card.last_error);
  if (card.next_try == 0) return text;
  if (card.next_try <= now) return text + " A new process is trying it.";
  return text + fmt::format(" A new process tries it in {}.",
                            duration_text(static_cast<double>(card.next_try - now)));
}

std::string request_text(const QueueStatus& status) {
  if (status.is_paused) return "The tests of this folder are paused, until: lehmer --resume";
  return status.runs.is_finishing ? "The run finishes the tests in hand, and then exits." : "";
}

std::string lock_text(const ForeignLock& lock) {
  return fmt::format(
      "{} {}, which another program has held for {}. If none is running, delete that file.",
      lock.is_awaited ? "lehmer is waiting for" : "lehmer will have to wait for",
      lock.file.string(), duration_text(lock.seconds_old));
}

std::string total_text(const FolderStatus& status) {
  std::vector<std::string> names;
  for (const fs::path& file : status.work_files) {
    if (status.work_files.size() == 1 || Intake(file).has_any_file())
      names.push_back(file.string());
  }
  auto text = fmt::format("{}: {} to do, {} running.", fmt::join(names, ", "), status.queued.size(),
                          status.running);
  if (const auto seconds = status.seconds_left) {
    return text + fmt::format(" {} in {}, at {}.",
                              status.running != 0 ? "All done" : "If started now, all done",
                              duration_text(*seconds),
                              local_time_text(status.time + static_cast<std::int64_t>(*seconds)));
  }
  if (status.queued.empty()) return text;
  return text + " The time that it takes is known once a test has run for a moment.";
}

void run_command(const StatusCommand& command, const EngineRequest& request, Console& console) {
  if (command.view == StatusCommand::View::events) {
    return report_status(read_status(command.queue, request), console);
  }
  write_document(command, request, console);
  if (!command.file || !command.queue.wait) return;
  platform::catch_stop_signals();
  for (pause_unless_stopped(10, platform::stop_requested); !platform::stop_requested();
       pause_unless_stopped(10, platform::stop_requested)) {
    try {
      write_document(command, request, console);
    } catch (const std::runtime_error& cause) {
      console.warn_once(fmt::format("{}. Trying again", cause.what()));
    }
  }
}

}  // namespace lehmer
