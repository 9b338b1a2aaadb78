// What a finished test has shown.
#pragma once

#include <functional>

#include "run/result.hpp"

namespace lehmer {

// The result of a finished test of any kind, with the verdict on the cofactor if there are factors.
// Throws Interrupted or DamagedMemory.
Result judge(const TestState& finished, const Factors& factors,
             const std::function<bool()>& stop_requested);

}  // namespace lehmer
