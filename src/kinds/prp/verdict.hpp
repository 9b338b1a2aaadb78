// What a finished PRP test, a Cert or a proof has shown.
#pragma once

#include "kinds/prp/proof/format.hpp"
#include "run/calculator.hpp"
#include "run/context.hpp"
#include "run/result.hpp"

namespace lehmer {

// The power of 3 that a result shows, by PrimeNet's numbers. With known factors it is the first,
// under the number 5.
enum class ResidueType {
  fermat = 1,          // N - 1
  strong = 2,          // (N - 1) / 2
  fermat_variant = 3,  // N + 1
  strong_variant = 4,  // (N + 1) / 2
};

// Whether this is the end of a PRP test that finds 2^p - 1 itself a probable prime.
bool shows_probable_prime(const TestState& state);

// For the two rows of Kind.
void describe_prp(const TestState& finished, Result& result);
void describe_cert(const TestState& finished, Result& result);
std::string prp_verdict_text(const Result& result);
std::string cert_verdict_text(const Result& result);

// `judge`, with the verdict on the cofactor if there are factors. It may throw Interrupted too.
Result judge_prp(const TestState& finished, const Factors& factors, const StopToken& stop);

// Makes a result one of another type, from x_p; or from x_(p-1), if the type needs that.
void set_residue(Result& result, ResidueType type, const Residue& power);

// x_(p-1), from the latest of the `stored` states that leads to `finished`, or from the start.
// Throws what `calculate` does.
Residue last_but_one(const TestState& finished, std::vector<TestState> stored,
                     const EngineSource& engines);

// What anyone's proof shows. Throws InvalidProof, with a clause about "it".
Result proven_result(const Proof& proof, const EngineSource& engines, EventSink& events);

}  // namespace lehmer
