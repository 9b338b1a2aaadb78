// Makes a proof from a test's interim residues, and verifies it. Residues that are missing or
// damaged are computed again.
#pragma once

#include <string>

#include "kinds/prp/proof/format.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "run/calculator.hpp"
#include "run/context.hpp"

namespace lehmer {

struct ProofFile {
  std::string bytes;
  ProofPower power;
};

// `claim` is a proof without middles. What is done so far goes into `store`, so that after
// Interrupted, or any other end, another call goes on from there. Throws FileError if the store
// is out of reach, and ArithmeticError if no residues bear the claim out.
ProofFile build_proof(const Proof& claim, ProofPower power, const PointStore& store,
                      const EngineSource& engines, EventSink& events);

}  // namespace lehmer
