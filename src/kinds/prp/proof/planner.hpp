// Settles a PRP test's proof power and folder as it starts or resumes, and announces them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "app/console.hpp"
#include "kinds/prp/proof/plan.hpp"

namespace lehmer {

struct ProofRequest {
  Exponent exponent;
  std::uint32_t iteration;
  bool is_taken_over;  // from another program, just now
  ProofWishes wishes;
  std::size_t workers;  // that may share the disk
};

// Writes the plan and makes its folder. Throws FileError, and changes nothing, if going on would
// cost a proof that the user has not given up.
ProofPlan plan_proof(const ProofRequest& request, Console& console);

}  // namespace lehmer
