// What proof a PRP test is to end with, and where its interim residues go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/owned_file.hpp"
#include "kinds/prp/proof/points.hpp"
#include "run/context.hpp"

namespace lehmer {

// What the user has asked for. The rest is as the test began, or the default.
struct ProofWishes {
  static constexpr double default_disk_gb = 20;

  std::optional<ProofPower> power;
  std::optional<double> disk_gb;
  std::optional<fs::path> folder;
  std::optional<ProofPower> server_power{};  // it stands in for the default
};

// Kept as M<p>.prp.plan, so that a test that resumes without its flags keeps its proof.
struct ProofPlan {
  // Nothing if the file is missing or not understood.
  static std::optional<ProofPlan> read(const fs::path& file);

  static OwnedFile file_of(const fs::path& folder, Exponent exponent);
  static std::map<Exponent, ProofPlan> all_in(const fs::path& folder);

  [[nodiscard]] std::string text() const;

  bool operator==(const ProofPlan&) const = default;

  ProofPower power = 0;
  fs::path folder = ".";
};

// The interim residues, the middles and the proof itself.
std::uint64_t proof_disk_bytes(Exponent exponent, ProofPower power);

// What a test can have of a disk, with what it holds there already.
struct ProofRoom {
  // Of the disk of `proof_folder`. The other tests that have a plan in `test_folder` keep what they
  // will need, and up to `workers` tests share the rest. The caller keeps others from planning.
  static ProofRoom of(const fs::path& test_folder, const fs::path& proof_folder, Exponent exponent,
                      std::size_t workers);

  double share;
  double most;  // if the tests to come get nothing
};

struct PowerChoice {
  ProofPower power;
  std::string limited_by{};  // a noun phrase, if the power is less than was wanted
};

// `earlier` is the power that the test has had so far. Throws FileError if a proof is wanted and
// there is no room for any.
PowerChoice choose_proof_power(Exponent exponent, const ProofWishes& wishes,
                               std::optional<ProofPower> earlier, ProofRoom room);

struct ProofRequest {
  Exponent exponent;
  std::uint32_t iteration;
  bool is_taken_over;  // from another program, just now
  ProofWishes wishes;
  std::size_t workers;  // that may share the disk
};

// Settles, announces and writes the plan as a test starts or resumes, and makes its folder. Throws
// FileError, and changes nothing, if going on would cost a proof that the user has not given up.
ProofPlan plan_proof(const ProofRequest& request, const RunContext& context);

}  // namespace lehmer
