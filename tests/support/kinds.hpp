#pragma once

#include "kinds/ll/kind.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "run/result.hpp"

namespace lehmer {

inline TestSpec ll_test(Exponent exponent) { return {exponent, &ll_kind}; }

inline bool proves_prime(const TestState& state) {
  return state.finished() && Result::of(state).is_prime();
}

}  // namespace lehmer
