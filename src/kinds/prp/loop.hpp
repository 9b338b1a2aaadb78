// The squarings of a PRP test or a Cert, under the Gerbicz check.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "run/host.hpp"

namespace lehmer {

// Takes the interim residues that a proof is built from. As it stands, it wants none.
class PointKeeper {
 public:
  virtual ~PointKeeper() = default;

  // The first iteration after this one whose residue is wanted.
  [[nodiscard]] virtual std::uint32_t next_after(std::uint32_t /*iteration*/) const {
    return std::numeric_limits<std::uint32_t>::max();
  }

  // It is not checked yet. If the test goes back, it comes again.
  virtual void keep(const std::shared_ptr<const TestState>& /*point*/) {}
};

// Runs to a request to stop, or to the last or the stop iteration, which has then passed the check.
// If going back after faults does not help, it throws ArithmeticError or DeviceLost.
TestOutcome run_prp(TestState state, const TestSettings& settings, TestHost& host,
                    PointKeeper& points);

}  // namespace lehmer
