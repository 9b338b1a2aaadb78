// A PRP test with its proof, which may go on from PRPLL's files.
#include <fmt/format.h>

#include <utility>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "compat/foreign_saves.hpp"
#include "kinds/kinds.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/proof/builder.hpp"
#include "kinds/prp/proof/plan.hpp"
#include "kinds/prp/proof/point_writer.hpp"
#include "kinds/prp/proof/server_power.hpp"
#include "kinds/prp/verdict.hpp"
#include "platform/platform.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

std::string md5_of(const fs::path& file) { return hex_text(md5(read_file(file, SIZE_MAX))); }

class PrpTask final : public Task {
 public:
  using Task::Task;

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return prp_start(exponent, shift);
  }

  [[nodiscard]] PeerSearch search_peers(const TestState* own,
                                        const EngineSource& engines) const override {
    PeerSearch found;
    found.warnings = foreign_saves(context.folder, exponent, OwnTest::prp);
    const std::uint32_t to_beat = own != nullptr ? own->iteration : 0;
    for (const fs::path& file : prpll_.saves()) {
      try {
        const PrpllPrpSave save = prpll_.read(file);
        if (save.iteration <= (found.state ? found.state->iteration : to_beat)) continue;
        found.state = restored(save, engines);
        found.file = file;
      } catch (const DamagedCheckpoint& cause) {
        found.faults.push_back(file.string() + ": " + cause.what());
      } catch (const FileError& cause) {
        found.faults.emplace_back(cause.what());
      }
    }
    return found;
  }

  void prepare(const TestState& state, Source source) override {
    ProofWishes wishes = plan.wishes.proof;
    try {
      if (const auto file = outboxes.prime_ini()) wishes.server_power = power_named_in(*file);
    } catch (const FileError& cause) {
      warn(fmt::format("the proof power that the server asks for is not known: {}", cause.what()));
    }
    const ProofPlan proof = plan_proof(
        {exponent, state.iteration, source == Source::peer, wishes, plan.workers}, context);
    asked_power_ = std::min(wishes.server_power.value_or(0), proof.power);
    points_.emplace(store_in(proof.folder), exponent, proof.power, warn, context.stop);
  }

  [[nodiscard]] std::string uploads_text(const Outbox& outbox) const override {
    return ", and the proof to " + proof_folder(outbox).string();
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    PointKeeper none;
    return run_prp(std::move(state), settings, host, points_ ? *points_ : none);
  }

  void before_checkpoint() override {
    if (points_) points_->flush();
  }

  void show_progress(const TestState& state, FftLength /*fft_length*/) const override {
    if (!plan.worker_number) return;
    write_prpll_progress(context.folder, state, gerbicz_of(state).block, *plan.worker_number, warn);
  }

  void show_evidence(const TestState& state, FftLength /*fft_length*/) const override {
    if (!plan.worker_number) return;
    write_prpll_evidence(context.folder, state, PrpllTest::prp, *plan.worker_number, warn);
  }

  Result conclude(const TestState& finished, StateKeeper& keeper,
                  const EngineSource& engines) override {
    Result result = judge_prp(finished, plan.work.factors, context.stop);
    const auto type = static_cast<ResidueType>(plan.work.residue_type);
    if (type == ResidueType::fermat) return result;
    set_residue(result, type,
                type == ResidueType::fermat_variant
                    ? finished.unshifted()
                    : last_but_one(finished, keeper.stored_states(finished), engines));
    return result;
  }

  void complete(Result& result, const TestState& finished, const EngineSource& engines) override {
    if (!points_ || points_->power() == 0) return;
    if (!points_->write_all_but(0)) throw Interrupted("Stopped.");
    unwritten_ = build_proof({.last = finished.unshifted(), .factors = plan.work.factors},
                             points_->power(), points_->store(), engines, context.events);
    if (unwritten_->power < asked_power_) {
      warn(fmt::format("the proof of M{} has power {}, and the server asks for {}", exponent,
                       unwritten_->power, asked_power_));
    }
    result.appendix["proof"] = {{"version", Proof::version},
                                {"power", unwritten_->power},
                                {"hashsize", Proof::our_hash_bits},
                                {"md5", hex_text(md5(unwritten_->bytes))}};
  }

  // The proof is on the disk before a result names it, and in proof/ only after that.
  void before_result() override {
    if (!unwritten_) return;
    const auto bytes = std::string_view(unwritten_->bytes);
    const OwnedFile staged(staged_, bytes.size() + 1, [&](auto found) { return found == bytes; });
    try {
      staged.replace(bytes, warn);
    } catch (const FileError&) {
      make_room(points_.value().store(), unwritten_->power);
      staged.replace(bytes, warn);
    }
    unwritten_.reset();
  }

  void after_result(const TestState& /*finished*/) override { publish(); }

  void remove_bulk() override {
    const auto proof = ProofPlan::read(plan_file_.path());
    const PointStore store =
        points_ ? points_->store()
                : store_in(proof ? proof->folder : plan.wishes.proof.folder.value_or("."));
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
    remove_prpll_progress(context.folder, exponent);
  }

 private:
  struct ProofSummary {
    ProofPower power;
    std::string md5;
  };

  [[nodiscard]] fs::path proof_folder(const Outbox& outbox) const {
    return context.file(outbox.is_hidden ? "lehmer-proofs" : "proof");
  }

  [[nodiscard]] PointStore store_in(const fs::path& folder) const {
    return {folder, context.folder, exponent, warn};
  }

  // A level's points have served once its middle is on the disk.
  static void make_room(const PointStore& store, ProofPower power) {
    for (ProofPower level = 1; level <= power; ++level) {
      if (store.read_work(middle_name(level))) store.remove_level(level);
    }
  }

  // Another cofactor's proof may be waiting for its upload under the usual name.
  [[nodiscard]] fs::path published_name(const fs::path& folder, const ProofSummary& proof) const {
    const auto stem = folder / fmt::format("{}-{}", exponent, proof.power);
    auto file = with_suffix(stem, ".proof");
    if (std::error_code absent; !exists(file, absent) || md5_of(file) == proof.md5) return file;
    return with_suffix(stem, "-" + proof.md5 + ".proof");
  }

  // To the outbox whose results name it.
  void publish() {
    try {
      if (std::error_code absent; !exists(staged_, absent)) return;
      const auto digest = md5_of(staged_);
      for (const Outbox& outbox : outboxes.all()) {
        for (const auto& result : recorded_results(outbox.results_file, plan.work)) {
          Json proof = result.line.value("proof", Json());
          if (proof.is_object() && proof["md5"] == digest && proof["power"].is_number()) {
            return publish(proof_folder(outbox), {proof["power"].get<ProofPower>(), digest});
          }
        }
      }
    } catch (const FileError& cause) {
      context.events.warn_once(fmt::format("{}. Please move the proof there yourself from {}",
                                           cause.what(), staged_.string()));
    }
  }

  // Either way by a rename, which is what AutoPrimeNet watches for.
  void publish(const fs::path& folder, const ProofSummary& proof) {
    const auto file = published_name(folder, proof);
    std::error_code ignored;
    create_directory(folder, ignored);
    if (platform::share_a_disk(folder, context.folder)) {
      platform::rename_synced(staged_, file);
    } else {
      replace_own_file(file, read_file(staged_, SIZE_MAX));
      fs::remove(staged_, ignored);
    }
    context.events.report({"proof",
                           fmt::format("The proof is verified, and is in {}.", file.string()),
                           {{"exponent", exponent},
                            {"power", proof.power},
                            {"md5", proof.md5},
                            {"file", file.string()}}});
  }

  PrpllPrpFiles prpll_{context.folder, exponent};
  OwnedFile plan_file_ = ProofPlan::file_of(context.folder, exponent);
  fs::path staged_ = context.file(fmt::format("M{}.prp.proof", exponent));
  ProofPower asked_power_ = 0;  // by the server, as far as the plan follows it
  std::optional<PointWriter> points_;
  std::optional<ProofFile> unwritten_;
};

}  // namespace

std::unique_ptr<Task> make_prp_task(const TaskSetup& setup) {
  return std::make_unique<PrpTask>(setup);
}

}  // namespace lehmer
