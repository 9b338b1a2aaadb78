// P-1 factoring. docs/factoring.md has the method.
#pragma once

#include "run/kind.hpp"

namespace lehmer {

extern const Kind pm1_kind;

}  // namespace lehmer
