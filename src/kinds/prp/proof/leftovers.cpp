#include "kinds/prp/proof/leftovers.hpp"

#include "kinds/prp/kind.hpp"
#include "kinds/prp/proof/plan.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "run/checkpoint_store.hpp"

namespace lehmer {
namespace {

// A test from the command line has no work line to lose. One that cannot be read may be mended.
bool may_go_on(const fs::path& folder, Exponent exponent) {
  const CheckpointStore checkpoints(folder, {exponent, &prp_kind});
  if (!checkpoints.has_any_file()) return !PrpllPrpFiles(folder, exponent).saves().empty();
  CheckpointLabel label;
  const auto state = checkpoints.peek(&label);
  return !state || label.assignment.empty() || state->finished();
}

}  // namespace

// Only a plan shows that residues are this folder's: several may share one --proof-dir.
std::vector<LeftoverResidues> LeftoverResidues::find(
    const fs::path& folder, const std::function<bool(Exponent)>& is_wanted) {
  std::vector<LeftoverResidues> found;
  for (const auto& [exponent, plan] : ProofPlan::all_in(folder)) {
    const PointStore store(plan.folder, folder, exponent);
    const auto bytes = store.bytes_on_disk();
    if (bytes == 0 || is_wanted(exponent) || may_go_on(folder, exponent)) continue;
    found.push_back({exponent, store.folder(), bytes});
  }
  return found;
}

std::uint64_t LeftoverResidues::remove(const fs::path& folder) const {
  const OwnedFile plan_file = ProofPlan::file_of(folder, exponent);
  const auto plan = ProofPlan::read(plan_file.path());
  if (!plan) return 0;
  const PointStore store(plan->folder, folder, exponent);
  store.remove_points();
  store.remove_work();
  plan_file.remove();
  if (!CheckpointStore(folder, {exponent, &prp_kind}).has_any_file()) remove_if_empty(place);
  return bytes - std::min(bytes, store.bytes_on_disk());
}

}  // namespace lehmer
