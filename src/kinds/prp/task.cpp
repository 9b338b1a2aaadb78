// A PRP test with its proof, which may go on from PRPLL's files.
#include <fmt/core.h>

#include <utility>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/proof/builder.hpp"
#include "kinds/prp/proof/planner.hpp"
#include "kinds/prp/proof/point_writer.hpp"
#include "platform/platform.hpp"
#include "run/results_file.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

std::string md5_of(const fs::path& file) { return hex_text(md5(read_file(file, SIZE_MAX))); }

class PrpTask final : public Task {
 public:
  PrpTask(const Assignment& work, ProofWishes wishes, std::size_t workers, const Outboxes& outboxes,
          Console& console)
      : exponent_(work.exponent),
        factors_(work.factors),
        wishes_(std::move(wishes)),
        workers_(workers),
        outboxes_(outboxes),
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

  void prepare(std::uint32_t iteration, Source source) override {
    const ProofPlan plan =
        plan_proof({exponent_, iteration, source == Source::peer, wishes_, workers_}, console_);
    points_.emplace(store_in(plan.folder), exponent_, plan.power, warn_);
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    PointKeeper none;
    return run_prp(std::move(state), settings, host, points_ ? *points_ : none);
  }

  void before_checkpoint() override {
    if (points_) points_->flush();
  }

  std::optional<ProofSummary> prove(const TestState& finished, const Workbench& bench) override {
    if (!points_ || points_->power() == 0) return std::nullopt;
    if (!points_->write_all_but(0)) throw Interrupted("Stopped.");
    unwritten_ = build_proof({.last = finished.unshifted(), .factors = factors_}, points_->power(),
                             points_->store(), bench, console_);
    return {{unwritten_->power, hex_text(md5(unwritten_->bytes))}};
  }

  // The proof is on the disk before a result names it, and in proof/ only after that.
  void before_result() override {
    if (!unwritten_) return;
    const auto bytes = std::string_view(unwritten_->bytes);
    const OwnedFile staged(staged_, bytes.size() + 1, [&](auto found) { return found == bytes; });
    try {
      staged.replace(bytes, warn_);
    } catch (const FileError&) {
      make_room(points_.value().store(), unwritten_->power);
      staged.replace(bytes, warn_);
    }
    unwritten_.reset();
  }

  void after_result(const TestState& /*finished*/) override { publish(); }

  void remove_bulk() override {
    const auto plan = ProofPlan::read(plan_file_.path());
    const PointStore store =
        points_ ? points_->store() : store_in(plan ? plan->folder : wishes_.folder.value_or("."));
    store.remove_points();
    store.remove_work();
    remove_if_empty(store.folder());
  }

  void remove_files(Peers peers) override {
    publish();
    remove_bulk();
    points_.reset();
    if (peers == Peers::remove) prpll_.remove_all();
    plan_file_.remove();
  }

 private:
  [[nodiscard]] PointStore store_in(const fs::path& folder) const {
    return {folder, ".", exponent_, warn_};
  }

  // A level's points have served once its middle is on the disk.
  static void make_room(const PointStore& store, ProofPower power) {
    for (ProofPower level = 1; level <= power; ++level) {
      if (store.read_work(middle_name(level))) store.remove_level(level);
    }
  }

  // Another cofactor's proof may be waiting for its upload under the usual name.
  [[nodiscard]] fs::path published_name(const fs::path& folder, const ProofSummary& proof) const {
    const auto stem = folder / fmt::format("{}-{}", exponent_, proof.power);
    auto file = with_suffix(stem, ".proof");
    if (std::error_code absent; !exists(file, absent) || md5_of(file) == proof.md5) return file;
    return with_suffix(stem, "-" + proof.md5 + ".proof");
  }

  // To the outbox whose results name it.
  void publish() {
    try {
      if (std::error_code absent; !exists(staged_, absent)) return;
      const auto digest = md5_of(staged_);
      for (const auto& [results_file, folder] : outboxes_.all()) {
        for (const auto& result : recorded_results(results_file, exponent_, TestKind::prp)) {
          if (result.proof && result.proof->md5 == digest) return publish(folder, *result.proof);
        }
      }
    } catch (const FileError& cause) {
      console_.warn_once(fmt::format("{}. Please move the proof there yourself from {}",
                                     cause.what(), staged_.string()));
    }
  }

  // Either way by a rename, which is what AutoPrimeNet watches for.
  void publish(const fs::path& folder, const ProofSummary& proof) {
    const auto file = published_name(folder, proof);
    std::error_code ignored;
    create_directory(folder, ignored);
    if (platform::share_a_disk(folder, ".")) {
      platform::rename_synced(staged_, file);
    } else {
      replace_own_file(file, read_file(staged_, SIZE_MAX));
      fs::remove(staged_, ignored);
    }
    console_.report({"proof",
                     fmt::format("The proof is verified, and is in {}.", file.string()),
                     {{"exponent", exponent_},
                      {"power", proof.power},
                      {"md5", proof.md5},
                      {"file", file.string()}}});
  }

  Exponent exponent_;
  Factors factors_;
  ProofWishes wishes_;
  std::size_t workers_;
  const Outboxes& outboxes_;
  Console& console_;
  Warn warn_ = warn_on(console_);
  PrpllPrpFiles prpll_{".", exponent_};
  OwnedFile plan_file_ = ProofPlan::file_of(".", exponent_);
  fs::path staged_ = fmt::format("M{}.prp.proof", exponent_);
  std::optional<PointWriter> points_;
  std::optional<ProofFile> unwritten_;
};

}  // namespace

std::unique_ptr<Task> make_prp_task(const Assignment& work, const ProofWishes& wishes,
                                    std::size_t workers, const Outboxes& outboxes,
                                    Console& console) {
  return std::make_unique<PrpTask>(work, wishes, workers, outboxes, console);
}

}  // namespace lehmer
