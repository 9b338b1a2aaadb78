#include "kinds/prp/proof/builder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "kinds/prp/proof/pietrzak.hpp"
#include "kinds/prp/proof/progress.hpp"

namespace lehmer {
namespace {

class ProofBuilder {
 public:
  ProofBuilder(const Proof& claim, const PointStore& store, const EngineSource& engines,
               EventSink& events)
      : claim_(claim), store_(store), engines_(engines), events_(events) {}

  // An invalid proof comes of a fault while it was built, or of a wrong point. Seven in eight of
  // those are in the top three levels, and each level less doubles the time to verify.
  ProofFile build(ProofPower wanted) {
    constexpr int most_tries = 5;
    ProofPower power = wanted;
    for (int tries = 1; tries <= most_tries && power != 0; ++tries) {
      ProofFile file = assemble(power);
      if (verifies(file)) return file;
      engines_.warn(fmt::format("the proof of power {} is not valid", file.power));
      if (tries == 1) store_.remove_work();
      power = tries == 1 ? file.power : file.power - 1;
    }
    return build_from_scratch(wanted);
  }

 private:
  enum class Stored { trusted, doubted };

  // The points go first, so that a run that resumes finds the rest missing, and goes on with them.
  ProofFile build_from_scratch(ProofPower power) {
    engines_.warn("an interim residue is wrong. All are computed again, which takes a test's time");
    store_.remove_points();
    store_.remove_work();
    mend(1, power, Stored::doubted);
    ProofFile file = assemble(power);
    if (verifies(file)) return file;
    throw ArithmeticError(
        "the proof is not valid even from new residues, so the result may be wrong. To record it "
        "without a proof, give --proof-power 0");
  }

  ProofFile assemble(ProofPower power) {
    Proof proof = claim_;
    ProofProgress progress(events_, claim_.exponent(), "building");
    for (bool is_mended = false; proof.power() < power;) {
      try {
        proof.middles.push_back(middle_after(proof, power, progress));
      } catch (const CheckpointError& cause) {
        if (std::exchange(is_mended, true) || !store_.is_within_reach()) throw must_wait(cause);
        engines_.warn(fmt::format("{}. What the proof lacks is computed again", cause.what()));
        mend(proof.power() + 1, power, Stored::trusted);
      } catch (const OutOfDeviceMemory& cause) {
        // Level i takes i registers. The test had four, so below that the shortage will pass.
        if (proof.power() < 4) throw;
        // Each level is a proof by itself.
        engines_.warn(
            fmt::format("{}. The proof's power falls to {}", cause.what(), proof.power()));
        break;
      }
    }
    return {encode_proof(proof), proof.power()};
  }

  static FileError must_wait(const Error& cause) {
    return FileError{
        fmt::format("{}. The test is finished and saved, and its result waits for the proof. Put "
                    "that right, or give a lower --proof-power",
                    cause.what())};
  }

  // Each point of these levels that cannot be used is squared from the last one before it.
  void mend(ProofPower first, ProofPower last, Stored stored) {
    const Exponent exponent = claim_.exponent();
    std::map<std::uint32_t, bool> is_needed;
    for (ProofPower level = 1; level <= last; ++level) {
      for (const auto point : proof_points(exponent, level)) is_needed[point] = level >= first;
    }
    ProofProgress progress(events_, exponent, "building");
    NumberedResidue known{{exponent, 3}, 0};
    for (const auto& [point, needed] : is_needed) {
      if (engines_.stop()) throw Interrupted("Stopped.");
      progress.advanced(1.0 * point / exponent);
      if (auto residue = stored == Stored::trusted ? read_if_sound(point) : std::nullopt) {
        known = {std::move(*residue), point};
      } else if (needed) {
        known = {squared(std::move(known.residue), point - known.number, engines_), point};
        write_point(known);
      }
    }
  }

  [[nodiscard]] std::optional<Residue> read_if_sound(std::uint32_t point) const {
    try {
      return store_.read_point(point);
    } catch (const CheckpointError&) {
      return std::nullopt;
    }
  }

  void write_point(const NumberedResidue& point) {
    try {
      store_.write_point(point.number, point.residue);
    } catch (const FileError& cause) {
      throw must_wait(cause);
    }
  }

  Residue middle_after(const Proof& proof, ProofPower power, ProofProgress& progress) {
    const ProofPower level = proof.power() + 1;
    if (auto saved = store_.read_work(middle_name(level))) return std::move(saved->residue);
    const double points_before = std::exp2(level - 1);
    const auto point = [&](std::uint32_t iteration, std::size_t index) {
      progress.advanced((points_before + static_cast<double>(index)) / std::exp2(power));
      return store_.read_point(iteration);
    };
    Residue middle = next_middle(proof, point, engines_);
    save(middle_name(level), {middle, level});
    return middle;
  }

  // From the very bytes that will be published.
  bool verifies(const ProofFile& file) {
    const auto name = fmt::format("check-{}", file.power);
    ProofProgress progress(events_, claim_.exponent(), "verifying");
    VerificationHooks hooks{.on_progress = [&](double fraction) { progress.advanced(fraction); },
                            .save =
                                [&](const Verification& state) {
                                  save(name, {state.value, state.done});
                                }};
    if (auto saved = store_.read_work(name)) {
      hooks.saved = {std::move(saved->residue), saved->number};
    }
    try {
      return is_valid(decode_proof(file.bytes), engines_, std::move(hooks));
    } catch (const InvalidProof&) {
      return false;
    }
  }

  void save(const std::string& name, const NumberedResidue& content) {
    try {
      store_.write_work(name, content);
    } catch (const FileError& cause) {
      engines_.warn(cause.what());  // it would only have saved time after a stop
    }
  }

  const Proof& claim_;
  const PointStore& store_;
  const EngineSource& engines_;
  EventSink& events_;
};

}  // namespace

ProofFile build_proof(const Proof& claim, ProofPower power, const PointStore& store,
                      const EngineSource& engines, EventSink& events) {
  return ProofBuilder(claim, store, engines, events).build(power);
}

}  // namespace lehmer
