// Makes the best proof that a test's interim residues allow, and verifies it.
#pragma once

#include <optional>
#include <string>

#include "app/console.hpp"
#include "drivers/calculator.hpp"
#include "work/point_store.hpp"
#include "work/proof_format.hpp"

namespace lehmer {

struct ProofFile {
  std::string bytes;
  ProofPower power;
};

// `claim` is a proof without middles. What is done so far goes into `store`, so that after
// Interrupted, or any other end, another call goes on from there.
std::optional<ProofFile> build_proof(const Proof& claim, ProofPower power, const PointStore& store,
                                     const Workbench& bench, Console& console);

}  // namespace lehmer
