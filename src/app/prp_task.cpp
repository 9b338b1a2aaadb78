// A PRP test with its proof, which may go on from PRPLL's files.
#include <fmt/core.h>

#include <utility>

#include "app/point_writer.hpp"
#include "app/proof_builder.hpp"
#include "app/task.hpp"
#include "base/files.hpp"
#include "base/hashes.hpp"
#include "base/text.hpp"
#include "drivers/prp_checks.hpp"
#include "platform/platform.hpp"
#include "work/results_file.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

std::string md5_of(const fs::path& file) { return hex_text(md5(read_file(file, SIZE_MAX))); }

class PrpTask final : public Task {
 public:
  PrpTask(const Assignment& work, const Settings& settings, Console& console)
      : exponent_(work.exponent),
        factors_(work.factors),
        wishes_(settings.proof),
        results_file_(settings.results_file),
        console_(console) {}

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return TestState::prp_start(exponent_, shift);
  }

  [[nodiscard]] PeerFiles::Search search_peers(std::uint32_t own,
                                               const Workbench& bench) const override {
    PeerFiles::Search found;
    for (const fs::path& file : prpll_.saves()) {
      try {
        const PrpllPrpSave save = prpll_.read(file);
        if (save.iteration <= (found.state ? found.state->iteration : own)) continue;
        found.state = restored(save, bench);
        found.file = file;
      } catch (const DamagedCheckpoint& cause) {
        found.faults.push_back(file.string() + ": " + cause.what());
      } catch (const FileError& cause) {
        found.faults.emplace_back(cause.what());
      }
    }
    return found;
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    if (!points_) plan_proof(state.iteration);
    return run_prp(std::move(state), settings, host, *points_);
  }

  void before_checkpoint() override {
    if (points_) points_->flush();
  }

  std::optional<ProofSummary> prove(const TestState& finished, const Workbench& bench) override {
    points_.value().flush();
    if (points_->power() == 0) return std::nullopt;
    unwritten_ = build_proof({.last = finished.unshifted(), .factors = factors_}, points_->power(),
                             points_->store(), bench, console_);
    if (!unwritten_) return std::nullopt;
    return {{unwritten_->power, hex_text(md5(unwritten_->bytes))}};
  }

  // The proof is on the disk before a result names it, and in proof/ only after that.
  void before_result() override {
    if (!unwritten_) return;
    try {
      replace_own_file(staged_, unwritten_->bytes);
    } catch (const FileError&) {
      points_.value().store().remove_points();  // which makes room
      replace_own_file(staged_, unwritten_->bytes);
    }
    unwritten_.reset();
  }

  void after_result() override {
    publish();
    const PointStore store = store_in(ProofPlan::read(plan_file_).value_or(fresh_plan()).folder);
    for (const PointStore* one : {&store, points_ ? &points_->store() : &store}) {
      one->remove_points();
      one->remove_work();
    }
  }

  void remove_files() override {
    after_result();
    points_.reset();
    prpll_.remove_all();
    std::error_code ignored;
    fs::remove(with_suffix(plan_file_, ".new"), ignored);
    fs::remove(plan_file_, ignored);
  }

 private:
  [[nodiscard]] PointStore store_in(const fs::path& folder) const {
    return {folder, ".", exponent_};
  }

  [[nodiscard]] ProofPlan fresh_plan() const { return {0, wishes_.folder.value_or(".")}; }

  // The points stay together: a new folder counts once the user has moved them there.
  fs::path folder_after(const std::optional<ProofPlan>& earlier) {
    if (!earlier || !wishes_.folder) return earlier.value_or(fresh_plan()).folder;
    const auto old_points = store_in(earlier->folder).folder();
    std::error_code absent;
    if (!exists(old_points, absent) || exists(store_in(*wishes_.folder).folder(), absent)) {
      return *wishes_.folder;
    }
    console_.notice(fmt::format("This test keeps {} until you stop it and move that into {}.",
                                old_points.string(), wishes_.folder->string()));
    return earlier->folder;
  }

  void plan_proof(std::uint32_t iteration) {
    const auto earlier = iteration != 0 ? ProofPlan::read(plan_file_) : std::nullopt;
    const fs::path folder = folder_after(earlier);
    std::error_code error;
    if (wishes_.power.value_or(earlier ? earlier->power : 1) != 0)
      create_directories(folder, error);
    if (error) {
      throw InputError(fmt::format(
          "cannot make the proof folder {}: {}. Put that right, or give --proof-power 0",
          folder.string(), error.message()));
    }
    const auto room = space(folder, error).available;
    auto choice = choose_proof_power(exponent_, iteration, wishes_,
                                     earlier ? std::optional(earlier->power) : std::nullopt, room);
    try {
      ProofPlan{choice.power, folder}.write(plan_file_);
    } catch (const FileError& cause) {
      console_.warn(cause.what());
    }
    const PointStore store = store_in(folder);
    for (ProofPower level = earlier.value_or(ProofPlan{}).power; level > choice.power; --level) {
      store.remove_level(level);
    }
    if (const auto at_hand = store.power_at_hand(choice.power, iteration); at_hand < choice.power) {
      choice = {at_hand, "interim residues that are missing"};
    }
    announce(choice, store);
    points_.emplace(store, exponent_, choice.power, warn_on(console_));
  }

  void announce(const PowerChoice& choice, const PointStore& store) {
    const auto bytes = choice.power == 0 ? 0 : proof_disk_bytes(exponent_, choice.power);
    auto text = choice.power == 0
                    ? fmt::format("M{} will have no proof", exponent_)
                    : fmt::format("M{} will have a proof of power {}, which takes {} in {}",
                                  exponent_, choice.power, size_text(static_cast<double>(bytes)),
                                  store.folder().string());
    if (!choice.limited_by.empty()) text += "; it is limited by " + choice.limited_by;
    console_.report({"proof-plan",
                     text + ".",
                     {{"exponent", exponent_},
                      {"power", choice.power},
                      {"bytes", static_cast<std::int64_t>(bytes)},
                      {"folder", store.folder().string()}}});
  }

  // Another cofactor's proof may be waiting for its upload under the usual name.
  [[nodiscard]] fs::path published_name(ProofPower power, const std::string& digest) const {
    const auto stem = fs::path("proof") / fmt::format("{}-{}", exponent_, power);
    auto file = with_suffix(stem, ".proof");
    if (std::error_code absent; !exists(file, absent) || md5_of(file) == digest) return file;
    return with_suffix(stem, "-" + digest + ".proof");
  }

  // By a rename, which is what AutoPrimeNet watches for.
  void publish() {
    try {
      if (std::error_code absent; !exists(staged_, absent)) return;
      const auto digest = md5_of(staged_);
      for (const auto& result : recorded_results(results_file_, exponent_, TestKind::prp)) {
        if (!result.proof || result.proof->md5 != digest) continue;
        const auto file = published_name(result.proof->power, digest);
        std::error_code reported_by_the_rename;
        create_directory(file.parent_path(), reported_by_the_rename);
        platform::rename_synced(staged_, file);
        return console_.report({"proof",
                                fmt::format("The proof is verified, and is in {}.", file.string()),
                                {{"exponent", exponent_},
                                 {"power", result.proof->power},
                                 {"md5", digest},
                                 {"file", file.string()}}});
      }
    } catch (const FileError& cause) {
      if (std::exchange(has_warned_, true)) return;
      console_.warn(fmt::format("{}. Please move the proof there yourself", cause.what()));
    }
  }

  Exponent exponent_;
  Factors factors_;
  ProofWishes wishes_;
  fs::path results_file_;
  Console& console_;
  PrpllPrpFiles prpll_{".", exponent_};
  fs::path plan_file_ = fmt::format("M{}.prp.plan", exponent_);
  fs::path staged_ = fmt::format("M{}.prp.proof", exponent_);
  std::optional<PointWriter> points_;
  std::optional<ProofFile> unwritten_;
  bool has_warned_ = false;
};

}  // namespace

std::unique_ptr<Task> make_prp_task(const Assignment& work, const Settings& settings,
                                    Console& console) {
  return std::make_unique<PrpTask>(work, settings, console);
}

}  // namespace lehmer
