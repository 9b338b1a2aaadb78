#include "queue/status.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "queue/other_queues.hpp"
#include "queue/work_queue.hpp"
#include "run/checkpoint_store.hpp"
#include "run/live_progress.hpp"
#include "run/requests.hpp"
#include "run/results_file.hpp"

namespace lehmer {
namespace {

void read_lines(const fs::path& work_file, QueueStatus& status) {
  std::set<std::string> listed;
  for (const auto& [file, text] : Intake(work_file).look()) {
    const auto list = WorkList::parse(text);
    for (const LineRemark& remark : list.remarks) {
      status.warnings.push_back(remark_text(file, remark));
      if (remark.is_skipped) status.skipped.push_back({file, remark.number, remark.text});
    }
    if (list.skipped.count != 0) status.notices.push_back(list.skipped.text(file));
    for (const WorkLine& line : list.lines) {
      const Assignment& work = line.assignment;
      const auto key = fmt::format("{},{},{},{},{},{},{}", work.kind->name, work.exponent,
                                   work.squarings, work.aid, work.residue_type,
                                   product_of(work.factors).get_str(), fmt::join(work.terms, ","));
      if (listed.insert(key).second)
        status.queued.push_back({{work}, work.aid, work_file, line.number});
    }
  }
}

void look_at_locks(std::vector<fs::path> files, QueueStatus& status) {
  for (const fs::path& file : status.work_files) {
    files.push_back(file);
    for (fs::path& add_file : WorkFile::add_files_of(file)) files.push_back(std::move(add_file));
  }
  for (const fs::path& file : files) {
    const auto lock = with_suffix(file, ".lck");
    const double age = age_in_seconds(lock);
    // A younger one is only AutoPrimeNet at work.
    if (std::error_code absent; age < 1 || FileLock::is_ours(file) || !exists(lock, absent))
      continue;
    status.locks.push_back({lock, std::isinf(age) ? 0 : age, FileLock::is_awaited(file)});
  }
}

void read_results(const std::vector<fs::path>& files, std::vector<LastResult>& results) {
  constexpr std::ptrdiff_t count = 5;
  for (const fs::path& file : files) {
    for (const Json& line : last_results(file, count)) {
      try {
        const auto factors = line.value("factors", std::vector<std::string>{});
        results.push_back({line.at("timestamp"), line.at("exponent"), line.at("worktype"),
                           line.value("status", ""),
                           line.value("res64", line.value("sha3-hash", "")) +
                               fmt::format("{}", fmt::join(factors, ","))});
      } catch (const Json::exception&) {
        continue;  // somebody has edited it
      }
    }
  }
  std::ranges::stable_sort(results, {}, &LastResult::time);
  if (std::ssize(results) > count) results.erase(results.begin(), results.end() - count);
}

void look_at_saves(const fs::path& folder, TestStatus& test) {
  const auto note = [&](const auto& save) {
    if (!save || save->iteration <= test.iteration) return;
    test.iteration = save->iteration;
    test.seconds_per_iteration = save->seconds / save->iteration;
  };
  if (const auto own = CheckpointStore(folder, test.spec).peek(); own && own->spec() == test.spec)
    note(own);
  if (const auto peek = test.spec.kind->peek_at_peers) note(peek(folder, test.spec));
}

// A test that has only just begun has not said of what kind it is.
void look_up(const fs::path& folder, TestStatus& test) {
  const bool is_claimed = Claim::is_taken(folder, test.spec.exponent);
  const auto live = is_claimed ? LiveProgress::read(folder, test.spec.exponent) : std::nullopt;
  test.running = live ? live->spec == test.spec : is_claimed;
  if (!live || !test.running) return look_at_saves(folder, test);
  test.iteration = live->iteration;
  test.seconds_per_iteration = live->seconds_per_iteration;
  test.device = live->device;
}

double work_per_iteration(Exponent p) { return p * std::log2(p); }

double work_left(const TestOutlook& test) {
  return work_per_iteration(test.spec.exponent) * (test.spec.last_iteration() - test.iteration);
}

// Seconds per unit of work.
double slowness(const TestOutlook& test) {
  return test.seconds_per_iteration / work_per_iteration(test.spec.exponent);
}

void estimate(std::span<TestStatus> tests, std::size_t idle_workers) {
  std::vector<TestOutlook> outlooks;
  std::ranges::copy_if(tests, std::back_inserter(outlooks), std::not_fn(&TestStatus::is_skipped));
  const auto ends = forecast(outlooks, idle_workers);
  std::size_t next = 0;
  for (TestStatus& test : tests) {
    if (ends && !test.is_skipped) test.seconds_left = ends->at(next++);
  }
}

// They keep their claims meanwhile.
void show_as_paused(QueueStatus& status) {
  status.running = 0;
  for (TestStatus& test : status.queued) test.running = false;
  for (TestStatus& test : status.others) test.running = false;
}

void note_skip(TestStatus& test, QueueStatus& status) {
  const auto skip = status.runs.skipped.find(test.spec.exponent);
  if (test.running || skip == status.runs.skipped.end()) return;
  test.is_skipped = true;
  const auto cause = fmt::format("M{} is skipped: {}", test.spec.exponent, skip->second);
  status.skipped.push_back({test.work_file, test.line, cause});
  status.warnings.push_back(remark_text(test.work_file, {test.line, "", cause}));
}

using TestKeys = std::set<std::pair<Exponent, const Kind*>>;

// The tests that run or have a checkpoint in the folder, but for those `seen` in the queue.
std::vector<TestStatus> unlisted_tests(const fs::path& folder, const std::set<Exponent>& with_files,
                                       const std::set<Exponent>& running, TestKeys seen) {
  std::vector<TestStatus> others;
  for (const Exponent exponent : with_files) {
    if (!running.contains(exponent) && Claim::is_taken(folder, exponent)) {
      const auto live = LiveProgress::read(folder, exponent);
      const TestSpec spec = live ? live->spec : TestSpec{exponent, all_kinds().front()};
      look_up(folder, others.emplace_back(TestStatus{{spec}}));
      seen.emplace(exponent, spec.kind);
    }
    for (const Kind* kind : all_kinds()) {
      if (seen.contains({exponent, kind})) continue;
      CheckpointLabel label;
      const auto saved = CheckpointStore(folder, {exponent, kind}).peek(&label);
      if (saved && !label.is_recorded) {
        look_at_saves(folder, others.emplace_back(TestStatus{{saved->spec()}}));
      }
    }
  }
  for (TestStatus& test : others) estimate({&test, 1}, 1);
  return others;
}

}  // namespace

std::optional<std::vector<double>> forecast(std::span<const TestOutlook> tests,
                                            std::size_t idle_workers) {
  const TestOutlook* model = nullptr;
  for (const TestOutlook& test : tests) {
    if (test.seconds_per_iteration == 0) continue;
    const auto rank = [](const TestOutlook& one) {
      return std::pair(one.spec.kind->counts_squarings, one.running);
    };
    if (model == nullptr || rank(test) > rank(*model)) model = &test;
  }
  if (model == nullptr) return std::nullopt;

  using Worker = std::pair<double, double>;  // when it is free, and its slowness
  std::priority_queue<Worker, std::vector<Worker>, std::greater<>> workers;
  std::vector<double> ends(tests.size());
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (!tests[i].running) continue;
    const double own = slowness(tests[i].seconds_per_iteration != 0 ? tests[i] : *model);
    ends[i] = own * work_left(tests[i]);
    workers.emplace(ends[i], own);
  }
  if (workers.empty()) {
    while (workers.size() < std::max<std::size_t>(idle_workers, 1)) {
      workers.emplace(0, slowness(*model));
    }
  }
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (tests[i].running) continue;
    const auto [free_at, own] = workers.top();
    workers.pop();
    ends[i] = free_at + own * work_left(tests[i]);
    workers.emplace(ends[i], own);
  }
  return ends;
}

// A long queue cannot afford a look for every line.
std::set<Exponent> exponents_with_files(const fs::path& folder) {
  std::set<Exponent> exponents;
  for (const auto& entry : fs::directory_iterator(folder)) {
    auto name = entry.path().filename().string();
    name.erase(0, name.find_first_of("0123456789"));
    const auto number = parse_number<Exponent>(leading_digits(name));
    if (number && *number >= 2) exponents.insert(*number);
  }
  return exponents;
}

QueueStatus QueueStatus::read(const ServedFiles& files, const std::vector<fs::path>& results_files,
                              const fs::path& folder,
                              const std::function<std::size_t()>& idle_workers) {
  QueueStatus status;
  status.work_files = files.list();
  status.notices = unserved_work(files, folder);
  for (const fs::path& file : status.work_files) read_lines(file, status);
  std::stable_partition(status.queued.begin(), status.queued.end(),
                        [](const TestStatus& test) { return test.spec.kind->is_urgent; });
  look_at_locks(results_files, status);
  read_results(results_files, status.results);
  status.runs = RunRecord::of_folder(folder);
  status.is_paused = Requests::is_paused(folder);
  const auto with_files = exponents_with_files(folder);
  TestKeys seen;  // the first such line has the files
  std::set<Exponent> running;
  for (TestStatus& test : status.queued) {
    const Exponent exponent = test.spec.exponent;
    if (with_files.contains(exponent) && seen.emplace(exponent, test.spec.kind).second)
      look_up(folder, test);
    test.running = test.running && running.insert(exponent).second;
    note_skip(test, status);
  }
  status.running = running.size();
  estimate(status.queued, running.empty() && !status.queued.empty() ? idle_workers() : 1);
  for (const TestStatus& test : status.queued)
    status.seconds_left = std::max(status.seconds_left, test.seconds_left);

  status.others = unlisted_tests(folder, with_files, running, std::move(seen));
  if (status.is_paused) show_as_paused(status);
  return status;
}

}  // namespace lehmer
