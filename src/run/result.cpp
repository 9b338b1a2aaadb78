#include "run/result.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/hashes.hpp"
#include "base/version.hpp"
#include "kinds/prp/proof/format.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

using Json = nlohmann::ordered_json;

// Of a little-endian number, in upper case.
std::string hex_digits(std::string_view bytes) {
  std::string text = hex_text(std::string(bytes.rbegin(), bytes.rend()));
  for (char& digit : text) digit = static_cast<char>(std::toupper(digit));
  return text;
}

// Modulo N, by a power of 3: adding N a few times makes the division exact.
Residue divided(const Residue& residue, unsigned divisor) {
  const mpz_class modulus = (mpz_class(1) << residue.exponent()) - 1;
  mpz_class value = residue.value();
  while (mpz_divisible_ui_p(value.get_mpz_t(), divisor) == 0) value += modulus;
  return {residue.exponent(), value / divisor};
}

// The members that say what was found.
Json findings(const Result& result) {
  const auto [exponent, kind, squarings] = result.spec;
  Json json;
  if (kind != TestKind::cert) json["status"] = result.is_prime ? "P" : "C";
  json["exponent"] = exponent;
  json["worktype"] = worktype(kind);
  if (kind == TestKind::cert) {
    json["sha3-hash"] = result.sha3_hash;
    json["squarings"] = squarings;
  } else if (!result.mark().empty()) {
    json["res64"] = result.mark();
  }
  if (kind == TestKind::prp) {
    json["residue-type"] = result.factors.empty() ? static_cast<int>(result.residue_type) : 5;
    json["res2048"] = result.res2048;
  }
  for (const mpz_class& factor : result.factors) json["known-factors"].push_back(factor.get_str());
  return json;
}

}  // namespace

Result Result::of(const TestState& finished, Factors factors) {
  Result result{.spec = finished.spec(),
                .is_prime = finished.proves_prime(),
                .factors = std::move(factors),
                .shift = finished.shift,
                .errors = finished.errors,
                .seconds = finished.seconds};
  if (finished.kind == TestKind::ll) {
    result.res64 = result.is_prime ? 0 : finished.res64();
  } else if (finished.kind == TestKind::prp) {
    result.set_residue(ResidueType::fermat, finished.unshifted());
  } else {
    result.sha3_hash = hex_digits(sha3_256(finished.unshifted().to_bytes()));
  }
  return result;
}

// x_p = 3^(N+1), and x_(p-1) = 3^((N+1)/2).
void Result::set_residue(ResidueType type, const Residue& power) {
  constexpr std::array<unsigned, 4> divisors{9, 3, 1, 1};
  const Residue residue = divided(power, divisors.at(static_cast<std::size_t>(type) - 1));
  residue_type = type;
  res64 = residue.res64();
  auto bytes = residue.to_bytes();
  bytes.resize(2048 / 8);
  res2048 = hex_digits(bytes);
}

std::string Result::mark() const {
  if (spec.kind == TestKind::cert) return sha3_hash;
  return spec.kind == TestKind::ll && is_prime ? "" : fmt::format("{:016X}", res64);
}

std::string_view worktype(TestKind kind) {
  return kind == TestKind::prp ? "PRP-3" : kind_name(kind);
}

std::string verdict_text(const Result& result) {
  const auto [exponent, kind, squarings] = result.spec;
  if (kind == TestKind::ll) {
    return result.is_prime ? fmt::format("M( {} )P", exponent)
                           : fmt::format("M( {} )C, 0x{:016x}", exponent, result.res64);
  }
  if (kind == TestKind::cert) {
    return fmt::format("M{}: {} squarings certified, hash {}", exponent, squarings,
                       result.sha3_hash);
  }
  return fmt::format("M{}{} is {}, PRP res64 {:016x}", exponent, factors_suffix(result.factors),
                     result.is_prime ? "a probable prime" : "composite", result.res64);
}

std::string error_code(const ErrorCounts& errors) {
  std::uint32_t code = 0;
  for (const ErrorField& field : error_fields) {
    code |= std::min(errors.*field.count, (1U << field.bits) - 1) << field.first_bit;
  }
  return fmt::format("{:08X}", code);
}

std::string result_json(const Result& result, std::uint32_t fft_length, std::time_t when,
                        const std::string& aid) {
  Json json = findings(result);
  if (fft_length != 0) json["fft-length"] = fft_length;
  json["shift-count"] = result.shift;
  json["error-code"] = error_code(result.errors);
  if (result.spec.kind == TestKind::prp) json["errors"] = {{"gerbicz", result.errors.gerbicz}};
  if (const auto& proof = result.proof) {
    json["proof"] = {{"version", Proof::version},
                     {"power", proof->power},
                     {"hashsize", Proof::our_hash_bits},
                     {"md5", proof->md5}};
  }
  json["program"] = {
      {"name", program_name}, {"version", program_version}, {"port", platform::primenet_port}};
  json["timestamp"] = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(when));
  if (!aid.empty()) json["aid"] = aid;
  return json.dump();
}

}  // namespace lehmer
