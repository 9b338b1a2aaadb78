// What the user asks of single kinds of work. A run passes it on without looking.
#pragma once

#include "kinds/pm1/request.hpp"
#include "kinds/prp/proof/plan.hpp"

namespace lehmer {

struct KindWishes {
  ProofWishes proof;
  Pm1Wishes pm1{};
};

}  // namespace lehmer
