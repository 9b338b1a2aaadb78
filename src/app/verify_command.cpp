// --verify: checks anyone's proof, and says what it proves.
#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "kinds/prp/verdict.hpp"

namespace lehmer {

void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console) {
  const auto file = command.file.string();
  try {
    const Proof proof = read_proof(command.file);
    check_request(request, proof.exponent());
    const auto make_engine = [&, factory = make_factory(request, console)](std::uint32_t least) {
      return make_supervised(factory, proof.exponent(), least);
    };
    const Result result =
        proven_result(proof, {make_engine, never_stop, warn_on(console)}, console);
    console.report({"verified",
                    fmt::format("{} is valid: {}", file, verdict_text(result)),
                    {{"file", file},
                     {"exponent", result.spec.exponent},
                     {"power", proof.power()},
                     {"status", std::string(result.status)},
                     {"res64", res64_text(result.res64)}}});
  } catch (const InvalidProof& cause) {
    throw InvalidProof(fmt::format("{} is not a valid proof: {}", file, cause.what()));
  }
}

}  // namespace lehmer
