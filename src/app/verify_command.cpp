// --verify: checks anyone's proof, and says what it proves.
#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "kinds/prp/verdict.hpp"
#include "run/cpu_limit.hpp"

namespace lehmer {
namespace {

// The proof's last residue is that of 2^p - 1 itself, so it serves for any cofactor. A factor that
// the proof names too counts once.
Factors with_more(Factors known, const std::string& text, Exponent exponent) {
  const mpz_class product = product_of(known);
  for (const mpz_class& factor : parse_factors(text, exponent)) {
    if (const mpz_class rest = factor / gcd(factor, product); rest != 1) known.push_back(rest);
  }
  return parse_factors(factor_list(known), exponent);  // they may leave nothing
}

}  // namespace

void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console) {
  const auto file = command.file.string();
  try {
    Proof proof = read_proof(command.file);
    if (command.factors)
      proof.factors = with_more(proof.factors, *command.factors, proof.exponent());
    check_request(request, proof.exponent());
    refuse_crawl(request, proof.exponent(), proof_span(proof.exponent(), proof.power()),
                 program_context(console));
    const auto make_engine = [&, factory = make_factory(request, console)](std::uint32_t least) {
      return make_supervised(factory, proof.exponent(), least);
    };
    const Result result =
        proven_result(proof, {make_engine, never_stop, warn_on(console)}, console);
    Event event{"verified",
                fmt::format("{} is valid: {}", file, verdict_text(result)),
                {{"file", file},
                 {"exponent", result.spec.exponent},
                 {"power", proof.power()},
                 {"status", std::string(result.status)},
                 {"res64", res64_text(result.res64)}}};
    if (!proof.factors.empty())
      event.fields.emplace_back("known-factors", factor_list(proof.factors));
    console.report(event);
  } catch (const UnreadableProof& cause) {
    throw InvalidProof(
        fmt::format("{} is a kind of proof that lehmer does not read: {}", file, cause.what()));
  } catch (const InvalidProof& cause) {
    throw InvalidProof(fmt::format("{} is not a valid proof: {}", file, cause.what()));
  }
}

}  // namespace lehmer
