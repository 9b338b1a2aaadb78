// One P-1, from the choice of its bounds to its factors.
#pragma once

#include <functional>

#include "kinds/pm1/request.hpp"
#include "run/context.hpp"
#include "run/host.hpp"

namespace lehmer {

struct Pm1Setup {
  Pm1Request request;
  Factors known;
  std::optional<double> memory_gb;
  EventSink& events;
  std::function<void(const TestState&)> on_stage_1_done = [](const TestState& /*state*/) {};
};

// A state with lower bounds than the request's is carried on to those. Where no bounds are worth
// their cost ahead of a test, the outcome is a finished state without any.
TestOutcome run_pm1(TestState state, const Pm1Setup& setup, const TestSettings& settings,
                    TestHost& host);

}  // namespace lehmer
