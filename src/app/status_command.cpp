// --status: the queue, each test's progress, and when it will be done. It takes no lock and changes
// no file, so it is safe beside a run.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>
#include <vector>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_store.hpp"
#include "work/forecast.hpp"
#include "work/live_progress.hpp"
#include "work/peer_files.hpp"
#include "work/work_queue.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

struct Row {
  Assignment assignment;
  TestOutlook outlook{};
  std::string device{};
};

std::vector<Row> queued_rows(const fs::path& work_file, Console& console) {
  auto files = WorkFile::add_files_of(work_file);
  files.insert(files.begin(), work_file);
  std::vector<Row> rows;
  std::unordered_set<std::string> listed;
  for (const fs::path& file : files) {
    auto list = WorkList::parse(WorkFile(file).text());
    for (const LineRemark& remark : list.remarks) console.warn(remark_text(file, remark));
    for (WorkLine& line : list.lines) {
      const Exponent exponent = line.assignment.exponent;
      if (!listed.insert(std::to_string(exponent) + "," + line.assignment.aid).second) continue;
      rows.push_back({std::move(line.assignment), {.exponent = exponent}});
    }
  }
  return rows;
}

// The first number in each name of the folder. A long queue cannot afford a look for every line.
std::set<Exponent> exponents_with_files() {
  std::set<Exponent> exponents;
  for (const auto& entry : fs::directory_iterator(".")) {
    auto name = entry.path().filename().string();
    name.erase(0, name.find_first_of("0123456789"));
    const auto number =
        parse_number<Exponent>(name.substr(0, name.find_first_not_of("0123456789")));
    if (number && *number >= 2) exponents.insert(*number);
  }
  return exponents;
}

void look_up(Row& row) {
  TestOutlook& test = row.outlook;
  test.running = Claim::is_taken(".", test.exponent);
  if (const auto live = test.running ? LiveProgress::read(".", test.exponent) : std::nullopt) {
    test.iteration = live->iteration;
    test.seconds_per_iteration = live->seconds_per_iteration;
    row.device = live->device;
    return;
  }
  for (const auto& state :
       {CheckpointStore(".", test.exponent).peek(), PeerFiles(".", test.exponent).search().state}) {
    if (!state || state->iteration <= test.iteration) continue;
    test.iteration = state->iteration;
    test.seconds_per_iteration = state->seconds / state->iteration;
  }
}

std::size_t worker_count(const QueueCommand& queue, const EngineRequest& request) {
  try {
    return worker_requests(queue, request).size();
  } catch (const DeviceUnavailable&) {
    return queue.workers.value_or(1);  // the GPUs are on another machine
  }
}

void report(const Row& row, std::optional<double> seconds_to_end, Console& console) {
  const TestOutlook& test = row.outlook;
  const char* at_rest = test.iteration == 0 ? "waiting" : "paused";
  const char* state = test.running ? "running" : at_rest;
  const double percent = 100.0 * test.iteration / std::max(test.exponent - 2, 1U);
  Event event{
      "queued",
      fmt::format("{:>10}  {:<7}  {:>10}  {:>6.2f}%  {:>8}", test.exponent, state, test.iteration,
                  percent, seconds_to_end ? duration_text(*seconds_to_end) : "-"),
      {{"exponent", test.exponent},
       {"aid", row.assignment.aid},
       {"state", state},
       {"iteration", test.iteration}}};
  if (seconds_to_end) event.fields.emplace_back("seconds-left", *seconds_to_end);
  if (!row.device.empty()) {
    event.text += "  " + row.device;
    event.fields.emplace_back("device", row.device);
  }
  console.report(event);
}

void report_total(const fs::path& work_file, std::size_t count, std::size_t running,
                  std::optional<double> seconds, Console& console) {
  Event event{"queue",
              fmt::format("{}: {} to do, {} running.", work_file.string(), count, running),
              {{"assignments", static_cast<std::int64_t>(count)},
               {"running", static_cast<std::int64_t>(running)}}};
  if (seconds) {
    const std::tm end =
        platform::local_time(std::time(nullptr) + static_cast<std::time_t>(*seconds));
    std::array<char, 64> date{};
    event.text += fmt::format(
        " {} in {}, at {}.", running != 0 ? "All done" : "If started now, all done",
        duration_text(*seconds),
        std::string(date.data(), std::strftime(date.data(), date.size(), "%Y-%m-%d %H:%M", &end)));
    event.fields.emplace_back("seconds-left", *seconds);
  } else if (count != 0) {
    event.text += " The time that it takes is known once a test has run for a moment.";
  }
  console.report(event);
}

}  // namespace

void run_command(const StatusCommand& command, const EngineRequest& request, Console& console) {
  const fs::path& work_file = command.queue.settings.work_file;
  auto rows = queued_rows(work_file, console);
  auto with_files = exponents_with_files();
  std::vector<TestOutlook> tests;
  for (Row& row : rows) {
    if (with_files.erase(row.outlook.exponent) != 0) look_up(row);  // the first line has the files
    tests.push_back(row.outlook);
  }
  const auto running =
      static_cast<std::size_t>(std::ranges::count(tests, true, &TestOutlook::running));
  const bool idle = running == 0 && !tests.empty();
  const auto ends = forecast(tests, idle ? worker_count(command.queue, request) : 1);

  // Tests from the command line or another work file.
  std::vector<Row> others;
  for (const Exponent exponent : with_files) {
    if (!Claim::is_taken(".", exponent)) continue;
    look_up(others.emplace_back(Row{{exponent}, {.exponent = exponent}}));
  }

  if (!rows.empty() || !others.empty()) {
    console.heading("  exponent  state     iteration     done   ends in  on");
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    report(rows[i], ends ? std::optional((*ends)[i]) : std::nullopt, console);
  }
  if (!others.empty()) console.heading("Not from this queue:");
  for (const Row& row : others) {
    const auto end = forecast({&row.outlook, 1}, 1);
    report(row, end ? std::optional(end->front()) : std::nullopt, console);
  }
  report_total(work_file, rows.size(), running,
               ends ? std::optional(std::ranges::max(*ends)) : std::nullopt, console);
}

}  // namespace lehmer
