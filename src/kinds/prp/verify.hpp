// The verification of anyone's proof file, for the command and the library.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>

#include "kinds/prp/verdict.hpp"
#include "run/cpu_limit.hpp"

namespace lehmer {

// The proof's last residue is that of 2^p - 1 itself, so it serves for any cofactor. A factor that
// the proof names too counts once.
inline Factors with_more(Factors known, const std::string& text, Exponent exponent) {
  const mpz_class product = product_of(known);
  for (const mpz_class& factor : parse_factors(text, exponent)) {
    if (const mpz_class rest = factor / gcd(factor, product); rest != 1) known.push_back(rest);
  }
  return parse_factors(factor_list(known), exponent);  // they may leave nothing
}

struct VerifiedProof {
  Result result;
  ProofPower power;
};

// Throws InvalidProof, which names the file.
inline VerifiedProof verify_proof_file(const fs::path& file,
                                       const std::optional<std::string>& more_factors,
                                       const EngineRequest& request, const RunContext& context,
                                       const StopToken& stop) {
  try {
    Proof proof = read_proof(file);
    const Exponent exponent = proof.exponent();
    if (more_factors) proof.factors = with_more(proof.factors, *more_factors, exponent);
    check_request(request, exponent);
    refuse_crawl(request, exponent, proof_span(exponent, proof.power()), context);
    const auto make_engine = [&, factory = context.make_factory(request)](std::uint32_t least) {
      return make_supervised(factory, exponent, least);
    };
    return {proven_result(proof, {make_engine, stop, warn_on(context.events)}, context.events),
            proof.power()};
  } catch (const UnreadableProof& cause) {
    throw InvalidProof(fmt::format("{} is a kind of proof that lehmer does not read: {}",
                                   file.string(), cause.what()));
  } catch (const InvalidProof& cause) {
    throw InvalidProof(fmt::format("{} is not a valid proof: {}", file.string(), cause.what()));
  }
}

}  // namespace lehmer
