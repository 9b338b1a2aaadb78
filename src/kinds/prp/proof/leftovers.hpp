// The residues for proofs that no test is going to build.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/files.hpp"
#include "math/exponent.hpp"

namespace lehmer {

struct LeftoverResidues {
  // Those of the tests in `folder` that are not `is_wanted`, and whose checkpoints are gone or are
  // an unfinished assignment's. Changes nothing.
  static std::vector<LeftoverResidues> find(const fs::path& folder,
                                            const std::function<bool(Exponent)>& is_wanted);

  // The caller holds the claim. Only our residues go, and the test's hold on the disk's room. If
  // it is ever resumed, they are computed again. Returns the bytes that have gone.
  [[nodiscard]] std::uint64_t remove(const fs::path& folder) const;

  Exponent exponent;
  fs::path place;
  std::uint64_t bytes;
};

}  // namespace lehmer
