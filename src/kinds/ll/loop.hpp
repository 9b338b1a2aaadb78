// The Lucas-Lehmer test: 2^p - 1 is prime if and only if s_(p-2) = 0.
#pragma once

#include "run/host.hpp"

namespace lehmer {

// Runs to the last iteration, the stop iteration or a request to stop. After a fault it goes back
// to a state that the fault cannot have touched, as docs/reliability.md describes. If that does not
// help, it throws ArithmeticError, or DeviceLost.
TestOutcome run_lucas_lehmer(TestState state, const TestSettings& settings, TestHost& host);

}  // namespace lehmer
