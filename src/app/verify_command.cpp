// --verify: checks anyone's proof, and says what it proves.
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "base/text.hpp"
#include "kinds/prp/proof/pietrzak.hpp"
#include "kinds/prp/proof/progress.hpp"
#include "kinds/prp/verdict.hpp"

namespace lehmer {
namespace {

Result proven_result(const VerifyCommand& command, const EngineRequest& request, Console& console) {
  const Proof proof = read_proof(command.file);
  const Exponent exponent = proof.exponent();
  check_request(request, exponent);
  const auto factory = make_shared_factory(request, console);
  const auto make_engine = [&](std::uint32_t min_length) {
    return make_supervised(factory, exponent, min_length);
  };
  const Workbench bench{make_engine, [] { return false; }, warn_on(console)};
  ProofDisplay display(console, exponent, "verifying");
  if (!is_valid(proof, bench, {.on_progress = [&](double done) { display.advanced(done); }})) {
    throw InvalidProof(
        "its residues do not lead from 3 to its last one, so it has been altered, "
        "or its test went wrong");
  }
  const auto result_for = [&](const Residue& last) {
    return judge({.residue = last, .iteration = exponent, .kind = TestKind::prp}, proof.factors,
                 bench.stop_requested);
  };
  Result result = result_for(proof.last);
  // p is odd, so the verifier's first step squares the last residue, and its sign is lost.
  if (!result.is_prime && result_for({exponent, -proof.last.value()}).is_prime) {
    throw InvalidProof("its last residue is that of a probable prime with the sign changed");
  }
  result.proof = {proof.power(), ""};
  return result;
}

}  // namespace

void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console) {
  const auto file = command.file.string();
  try {
    const Result result = proven_result(command, request, console);
    console.report({"verified",
                    fmt::format("{} is valid: {}", file, verdict_text(result)),
                    {{"file", file},
                     {"exponent", result.spec.exponent},
                     {"power", result.proof.value().power},
                     {"status", result.is_prime ? "P" : "C"},
                     {"res64", res64_text(result.res64)}}});
  } catch (const InvalidProof& cause) {
    throw InvalidProof(fmt::format("{} is not a valid proof: {}", file, cause.what()));
  }
}

}  // namespace lehmer
