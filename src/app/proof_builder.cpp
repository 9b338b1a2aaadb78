#include "app/proof_builder.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "app/proof_display.hpp"
#include "drivers/proofs.hpp"

namespace lehmer {
namespace {

class ProofBuilder {
 public:
  ProofBuilder(const Proof& claim, const PointStore& store, const Workbench& bench,
               Console& console)
      : claim_(claim), store_(store), bench_(bench), console_(console) {}

  // An invalid proof comes of a fault while it was built, or of a wrong point. Seven in eight of
  // those are in the top three levels, and each level less doubles the time to verify.
  std::optional<ProofFile> build(ProofPower power) {
    constexpr int most_tries = 5;
    for (int tries = 1; tries <= most_tries && power != 0; ++tries) {
      ProofFile file = assemble(power);
      if (file.power == 0) break;
      if (verifies(file)) return file;
      bench_.warn(fmt::format("the proof of power {} is not valid", file.power));
      if (tries == 1) store_.remove_work();
      power = tries == 1 ? file.power : file.power - 1;
    }
    bench_.warn("there will be no proof. The result stands, and will need a double check");
    return std::nullopt;
  }

 private:
  // Each level is a proof by itself, so the first whose points cannot be read ends the work.
  ProofFile assemble(ProofPower power) {
    Proof proof = claim_;
    ProofDisplay display(console_, claim_.exponent(), "building");
    const auto fall_short = [&](const Error& cause) {
      bench_.warn(fmt::format("{}. The proof's power falls to {}", cause.what(), proof.power()));
    };
    try {
      while (proof.power() < power) proof.middles.push_back(middle_after(proof, power, display));
    } catch (const CheckpointError& cause) {
      fall_short(cause);
    } catch (const OutOfDeviceMemory& cause) {
      // Level i takes i registers. The test had four, so below that the shortage will pass.
      if (proof.power() < 4) throw;
      fall_short(cause);
    }
    return {encode_proof(proof), proof.power()};
  }

  Residue middle_after(const Proof& proof, ProofPower power, ProofDisplay& display) {
    const ProofPower level = proof.power() + 1;
    if (auto saved = store_.read_work(middle_name(level))) return std::move(saved->residue);
    const double points_before = std::exp2(level - 1);
    const auto point = [&](std::uint32_t iteration, std::size_t index) {
      display.advanced((points_before + static_cast<double>(index)) / std::exp2(power));
      return store_.read_point(iteration);
    };
    Residue middle = next_middle(proof, point, bench_);
    save(middle_name(level), {middle, level});
    return middle;
  }

  // From the very bytes that will be published.
  bool verifies(const ProofFile& file) {
    const auto name = fmt::format("check-{}", file.power);
    ProofDisplay display(console_, claim_.exponent(), "verifying");
    VerificationHooks hooks{.on_progress = [&](double fraction) { display.advanced(fraction); },
                            .save =
                                [&](const Verification& state) {
                                  save(name, {state.value, state.done});
                                }};
    if (auto saved = store_.read_work(name)) {
      hooks.saved = {std::move(saved->residue), saved->number};
    }
    try {
      return is_valid(decode_proof(file.bytes), bench_, std::move(hooks));
    } catch (const InvalidProof&) {
      return false;
    }
  }

  void save(const std::string& name, const NumberedResidue& content) {
    try {
      store_.write_work(name, content);
    } catch (const FileError& cause) {
      bench_.warn(cause.what());  // it would only have saved time after a stop
    }
  }

  const Proof& claim_;
  const PointStore& store_;
  const Workbench& bench_;
  Console& console_;
};

}  // namespace

std::optional<ProofFile> build_proof(const Proof& claim, ProofPower power, const PointStore& store,
                                     const Workbench& bench, Console& console) {
  return ProofBuilder(claim, store, bench, console).build(power);
}

}  // namespace lehmer
