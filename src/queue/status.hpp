// What a queue is doing, and when it will be done: the one model that every view prints. Reading it
// takes no lock and changes no file, so it is safe beside a run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "queue/other_queues.hpp"
#include "queue/run_record.hpp"
#include "run/assignment.hpp"

namespace lehmer {

struct TestOutlook {
  TestSpec spec;
  std::uint32_t iteration = 0;
  double seconds_per_iteration = 0;  // 0 if it is not known
  bool running = false;
};

// The seconds from now to the end of each test, or nothing if no test has a known pace.
//
// Each running test stands for a worker of that speed, and the waiting tests go in order to the
// worker that is free first. With none running there are `idle_workers`, as fast as the first test
// that has a pace. The time of an iteration is taken to grow as p log p.
std::optional<std::vector<double>> forecast(std::span<const TestOutlook> tests,
                                            std::size_t idle_workers);

struct TestStatus : TestOutlook {
  [[nodiscard]] const char* state() const {
    if (running) return "running";
    if (is_skipped) return "skipped";
    return iteration == 0 ? "waiting" : "paused";
  }

  [[nodiscard]] double fraction_done() const {
    return 1.0 * iteration / std::max(spec.last_iteration(), 1U);
  }

  std::string aid{};
  fs::path work_file{};
  std::size_t line = 0;
  bool is_skipped = false;  // by a run that is going on
  std::string device{};     // if it is running
  std::optional<double> seconds_left{};
};

struct SkippedLine {
  fs::path file;
  std::size_t number;
  std::string cause;
};

// Another program's lock on a file that a run needs.
struct ForeignLock {
  fs::path file;
  double seconds_old;
  bool is_awaited;
};

struct LastResult {
  std::string time;  // UTC
  Exponent exponent;
  std::string worktype;
  std::string status;
  std::string detail;  // the res64, the factors or the hash
};

struct QueueStatus {
  // `idle_workers` is asked how many would start, if none is running. Throws FileError.
  static QueueStatus read(const ServedFiles& files, const std::vector<fs::path>& results_files,
                          const fs::path& folder, const std::function<std::size_t()>& idle_workers);

  std::vector<fs::path> work_files;
  std::vector<TestStatus> queued;  // in the order in which they are taken
  std::vector<TestStatus> others;  // from the command line or another work file
  std::size_t running = 0;         // of the queued ones
  std::optional<double> seconds_left;
  std::vector<std::string> warnings;  // about single lines
  std::vector<std::string> notices;   // about work that will not be done
  std::vector<SkippedLine> skipped;
  std::vector<ForeignLock> locks;
  std::vector<LastResult> results;  // oldest first
  RunRecord runs;
  bool is_paused = false;
};

// The first number in each name of the folder.
std::set<Exponent> exponents_with_files(const fs::path& folder);

}  // namespace lehmer
