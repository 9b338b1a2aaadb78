// --status: the queue, each test's progress, and when it will be done. It takes no lock and changes
// no file, so it is safe beside a run.
#include <fmt/chrono.h>

#include <algorithm>
#include <set>
#include <unordered_set>
#include <vector>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "compat/peer_files.hpp"
#include "compat/prpll_files.hpp"
#include "platform/platform.hpp"
#include "queue/forecast.hpp"
#include "queue/other_queues.hpp"
#include "queue/work_queue.hpp"
#include "run/checkpoint_store.hpp"
#include "run/live_progress.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

using SeenTests = std::set<std::pair<Exponent, TestKind>>;

struct Row {
  Assignment assignment;
  TestOutlook outlook{};
  std::string device{};
};

std::vector<Row> queued_rows(const fs::path& work_file, std::vector<std::string>& notices,
                             Console& console) {
  std::vector<Row> rows;
  std::unordered_set<std::string> listed;
  for (const auto& [file, text] : Intake(work_file, {}).look()) {
    auto list = WorkList::parse(text);
    for (const LineRemark& remark : list.remarks) console.warn(remark_text(file, remark));
    if (list.skipped.count != 0) notices.push_back(list.skipped.text(file));
    for (WorkLine& line : list.lines) {
      const Assignment& work = line.assignment;
      const auto key = fmt::format("{},{},{},{},{},{}", kind_name(work.kind), work.exponent,
                                   work.squarings, work.aid, static_cast<int>(work.residue_type),
                                   product_of(work.factors).get_str());
      if (listed.insert(key).second) rows.push_back({work, {.spec = work}});
    }
  }
  std::stable_partition(rows.begin(), rows.end(),
                        [](const Row& row) { return row.assignment.is_urgent(); });
  return rows;
}

// The first number in each name of the folder. A long queue cannot afford a look for every line.
std::set<Exponent> exponents_with_files() {
  std::set<Exponent> exponents;
  for (const auto& entry : fs::directory_iterator(".")) {
    auto name = entry.path().filename().string();
    name.erase(0, name.find_first_of("0123456789"));
    const auto number = parse_number<Exponent>(leading_digits(name));
    if (number && *number >= 2) exponents.insert(*number);
  }
  return exponents;
}

std::optional<LiveProgress> live_progress(Exponent exponent) {
  return Claim::is_taken(".", exponent) ? LiveProgress::read(".", exponent) : std::nullopt;
}

void look_at_saves(TestOutlook& test) {
  const auto [exponent, kind, squarings] = test.spec;
  const auto note = [&](const auto& save) {
    if (save.iteration <= test.iteration) return;
    test.iteration = save.iteration;
    test.seconds_per_iteration = save.seconds / save.iteration;
  };
  const auto own = CheckpointStore(".", exponent, kind).peek();
  if (own && own->spec() == test.spec) note(*own);
  if (kind == TestKind::ll) {
    if (const auto peer = PeerFiles(".", exponent).search().state) note(*peer);
  } else if (kind == TestKind::prp) {
    const PrpllPrpFiles prpll(".", exponent);
    for (const fs::path& file : prpll.saves()) {
      try {
        return note(prpll.read(file));
      } catch (const Error&) {
        continue;
      }
    }
  }
}

// A test that has only just begun has not said of what kind it is.
void look_up(Row& row) {
  TestOutlook& test = row.outlook;
  const auto live = live_progress(test.spec.exponent);
  test.running = live ? live->spec == test.spec : Claim::is_taken(".", test.spec.exponent);
  if (!live || !test.running) return look_at_saves(test);
  test.iteration = live->iteration;
  test.seconds_per_iteration = live->seconds_per_iteration;
  row.device = live->device;
}

// Tests from the command line or another work file, running or stopped.
std::vector<Row> unqueued_rows(const std::set<Exponent>& with_files, SeenTests seen,
                               const std::set<Exponent>& seen_running) {
  std::vector<Row> rows;
  for (const Exponent exponent : with_files) {
    if (!seen_running.contains(exponent) && Claim::is_taken(".", exponent)) {
      const TestSpec spec = live_progress(exponent).value_or(LiveProgress{{exponent}}).spec;
      look_up(rows.emplace_back(Row{{spec}, {.spec = spec}}));
      seen.emplace(exponent, spec.kind);
    }
    for (const TestKind kind : test_kinds) {
      if (seen.contains({exponent, kind})) continue;
      if (const auto saved = CheckpointStore(".", exponent, kind).peek()) {
        look_at_saves(rows.emplace_back(Row{{saved->spec()}, {.spec = saved->spec()}}).outlook);
      }
    }
  }
  return rows;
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
  const double percent = 100.0 * test.iteration / std::max(test.spec.last_iteration(), 1U);
  Event event{"queued",
              fmt::format("{:>10}  {:<4}  {:<7}  {:>10}  {:>6.2f}%  {:>8}", test.spec.exponent,
                          kind_name(test.spec.kind), state, test.iteration, percent,
                          seconds_to_end ? duration_text(*seconds_to_end) : "-"),
              {{"exponent", test.spec.exponent},
               {"aid", row.assignment.aid},
               {"state", state},
               {"iteration", test.iteration},
               {"test", std::string(kind_name(test.spec.kind))}}};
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
    event.text += fmt::format(" {} in {}, at {:%Y-%m-%d %H:%M}.",
                              running != 0 ? "All done" : "If started now, all done",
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
  auto notices = unserved_work(work_file);
  auto rows = queued_rows(work_file, notices, console);
  const auto with_files = exponents_with_files();
  SeenTests seen;  // the first such line has the files
  std::set<Exponent> seen_running;
  std::vector<TestOutlook> tests;
  for (Row& row : rows) {
    const auto [exponent, kind, squarings] = row.outlook.spec;
    if (with_files.contains(exponent) && seen.emplace(exponent, kind).second) look_up(row);
    row.outlook.running = row.outlook.running && seen_running.insert(exponent).second;
    tests.push_back(row.outlook);
  }
  const auto running =
      static_cast<std::size_t>(std::ranges::count(tests, true, &TestOutlook::running));
  const bool idle = running == 0 && !tests.empty();
  const auto ends = forecast(tests, idle ? worker_count(command.queue, request) : 1);

  const auto others = unqueued_rows(with_files, seen, seen_running);

  if (!rows.empty() || !others.empty()) {
    console.heading("  exponent  test  state     iteration     done   ends in  on");
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    report(rows[i], ends ? std::optional((*ends)[i]) : std::nullopt, console);
  }
  if (!others.empty()) console.heading("Not from this queue:");
  for (const Row& row : others) {
    const auto end = forecast({&row.outlook, 1}, 1);
    report(row, end ? std::optional(end->front()) : std::nullopt, console);
  }
  for (const auto& notice : notices) console.notice(notice);
  report_total(work_file, rows.size(), running,
               ends ? std::optional(std::ranges::max(*ends)) : std::nullopt, console);
}

}  // namespace lehmer
