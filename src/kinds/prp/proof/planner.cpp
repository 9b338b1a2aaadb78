// How a proof plan is settled.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "kinds/prp/proof/plan.hpp"
#include "kinds/prp/proof/point_store.hpp"

namespace lehmer {
namespace {

class ProofPlanner {
 public:
  ProofPlanner(const ProofRequest& request, const RunContext& context)
      : request_(request), context_(context) {}

  ProofPlan plan() {
    const auto had = power_so_far();
    const bool wants_proof = request_.wishes.power.value_or(had.value_or(1)) != 0;
    if (wants_proof) refuse_if_out_of_reach(had);

    const auto turn = take_turn();
    PowerChoice choice = choose_proof_power(exponent_, request_.wishes, had, room());
    // A higher power than before is not worth squaring for.
    if (had && choice.power > *had) {
      const auto most = std::max(*had, store_.power_at_hand(choice.power, request_.iteration));
      if (most < choice.power) choice = {most, "interim residues that have gone by"};
    }
    ProofPlan plan{choice.power, folder_};
    write(plan);
    for (ProofPower level = had.value_or(0); level > plan.power; --level)
      store_.remove_level(level);
    announce(choice);
    return plan;
  }

 private:
  [[nodiscard]] PointStore store_in(const fs::path& folder) const {
    return {folder, context_.folder, exponent_};
  }

  // The points stay together: a new folder counts once the user has moved them there.
  [[nodiscard]] fs::path folder_to_use() const {
    const auto& wished = request_.wishes.folder;
    if (!earlier_) return wished.value_or(".");
    if (!wished) return earlier_->folder;
    const PointStore old = store_in(earlier_->folder);
    if (old.bytes_on_disk() == 0 || store_in(*wished).is_within_reach()) return *wished;
    context_.events.notice(
        fmt::format("This test keeps {} until you stop it and move that into {}.",
                    old.folder().string(), wished->string()));
    return earlier_->folder;
  }

  // Without a plan, as in a test that PRPLL began, the points tell.
  [[nodiscard]] std::optional<ProofPower> power_so_far() const {
    if (earlier_) return earlier_->power;
    const ProofPower level = store_.highest_level();
    if (level == 0 || proof_span(exponent_, level) > request_.iteration) return std::nullopt;
    return level;
  }

  [[nodiscard]] std::size_t count_missing(ProofPower power) const {
    std::size_t count = 0;
    for (ProofPower level = 1; level <= power; ++level) {
      count += store_.missing(level, request_.iteration).size();
    }
    return count;
  }

  // Points that are merely elsewhere are far cheaper to bring back than to compute again.
  void refuse_if_out_of_reach(std::optional<ProofPower> had) const {
    if (store_.is_within_reach() || (request_.is_taken_over && !earlier_)) return;
    const ProofPower wished = request_.wishes.power.value_or(max_proof_power);
    const ProofPower power = std::min(wished, had.value_or(default_proof_power(exponent_)));
    std::error_code absent;
    const bool is_away =
        earlier_ && earlier_->folder == folder_ && !exists(context_.file(folder_), absent);
    if (!is_away && count_missing(power) == 0) return;
    throw FileError(fmt::format(
        "{} is missing, with the residues for the proof. Bring it back, or name its place with "
        "--proof-dir. If it is lost, make it anew and they are computed again, or give "
        "--proof-power 0 for no proof",
        store_.folder().string()));
  }

  // Tests that start together would each count the same free space.
  [[nodiscard]] std::unique_ptr<FileLock> take_turn() const {
    try {
      return std::make_unique<FileLock>(context_.file("lehmer-plans"), warn_on(context_.events),
                                        context_.stop);
    } catch (const FileError&) {
      return nullptr;  // then no plan can be written either
    }
  }

  // The folder may not have been made yet.
  [[nodiscard]] ProofRoom room() const {
    fs::path place = absolute(context_.folder / folder_);
    for (std::error_code absent; !exists(place, absent) && place.has_relative_path();) {
      place = place.parent_path();
    }
    return ProofRoom::of(context_.folder, place, exponent_, request_.workers);
  }

  void write(const ProofPlan& plan) const {
    try {
      if (plan.power != 0) store_.create_folder();
    } catch (const FileError& cause) {
      throw FileError(fmt::format("{}. Put that right, or give --proof-power 0", cause.what()));
    }
    try {
      if (plan != earlier_) file_.replace(plan.text(), warn_on(context_.events));
    } catch (const FileError& cause) {
      context_.events.warn(cause.what());
    }
  }

  void announce(const PowerChoice& choice) const {
    const auto bytes = choice.power == 0 ? 0 : proof_disk_bytes(exponent_, choice.power);
    auto text = choice.power == 0
                    ? fmt::format("M{} will have no proof", exponent_)
                    : fmt::format("M{} will have a proof of power {}, which takes {} in {}",
                                  exponent_, choice.power, size_text(static_cast<double>(bytes)),
                                  store_.folder().string());
    if (!choice.limited_by.empty()) text += "; it is limited by " + choice.limited_by;
    context_.events.report({"proof-plan",
                            text + ".",
                            {{"exponent", exponent_},
                             {"power", choice.power},
                             {"bytes", static_cast<std::int64_t>(bytes)},
                             {"folder", store_.folder().string()}}});
    const auto asked = request_.wishes.server_power.value_or(0);
    if (choice.power < std::min(asked, highest_proof_power(exponent_))) {
      const std::string cause = request_.wishes.power ? "--proof-power" : "the power it began with";
      context_.events.warn(fmt::format(
          "the server asks for a proof of power {}, and M{} is held to {} by {}", asked, exponent_,
          choice.power, choice.limited_by.empty() ? cause : choice.limited_by));
    }
    if (const auto count = count_missing(choice.power); count != 0) {
      context_.events.warn(fmt::format(
          "{} lacks {} of the proof's residues. They are computed again at the end, in about {} "
          "iterations, unless you put them back",
          store_.folder().string(), count, count * proof_span(exponent_, choice.power)));
    }
  }

  const ProofRequest& request_;
  const RunContext& context_;
  Exponent exponent_ = request_.exponent;
  OwnedFile file_ = ProofPlan::file_of(context_.folder, exponent_);
  std::optional<ProofPlan> earlier_ =
      request_.iteration != 0 ? ProofPlan::read(file_.path()) : std::nullopt;
  fs::path folder_ = folder_to_use();
  PointStore store_ = store_in(folder_);
};

}  // namespace

ProofPlan plan_proof(const ProofRequest& request, const RunContext& context) {
  return ProofPlanner(request, context).plan();
}

}  // namespace lehmer
