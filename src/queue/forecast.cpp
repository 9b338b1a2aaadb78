#include "queue/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

namespace lehmer {
namespace {

double work_per_iteration(Exponent p) { return p * std::log2(p); }

double work_left(const TestOutlook& test) {
  return work_per_iteration(test.spec.exponent) * (test.spec.last_iteration() - test.iteration);
}

// Seconds per unit of work.
double slowness(const TestOutlook& test) {
  return test.seconds_per_iteration / work_per_iteration(test.spec.exponent);
}

}  // namespace

std::optional<std::vector<double>> forecast(std::span<const TestOutlook> tests,
                                            std::size_t idle_workers) {
  const TestOutlook* model = nullptr;
  for (const TestOutlook& test : tests) {
    if (test.seconds_per_iteration == 0) continue;
    if (model == nullptr || (test.running && !model->running)) model = &test;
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

}  // namespace lehmer
