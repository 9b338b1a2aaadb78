// When the tests of a queue will be done.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "run/kind.hpp"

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

}  // namespace lehmer
