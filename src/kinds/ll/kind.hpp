// The Lucas-Lehmer test: with s_0 = 4 and s_k = s_(k-1)^2 - 2, the number 2^p - 1 is prime if and
// only if it divides s_(p-2).
#pragma once

#include "run/host.hpp"
#include "run/state.hpp"

namespace lehmer {

extern const Kind ll_kind;

TestState ll_start(Exponent exponent, std::uint32_t shift);

std::unique_ptr<Task> make_ll_task(const TaskSetup& setup);

// Runs to the last iteration, the stop iteration or a request to stop. After a fault it goes back
// to a state that the fault cannot have touched, as docs/reliability.md describes. If that does not
// help, it throws ArithmeticError, or DeviceLost.
TestOutcome run_lucas_lehmer(TestState state, const TestSettings& settings, TestHost& host);

}  // namespace lehmer
