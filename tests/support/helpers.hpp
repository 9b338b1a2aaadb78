#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <random>
#include <string>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/gpu.hpp"
#include "math/residue.hpp"
#include "support/scratch_folder.hpp"

namespace lehmer {

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const Residue& residue, std::ostream* out) {
  *out << "..." << res64_text(residue.res64()) << " mod M" << residue.exponent();
}

inline mpz_class mersenne(Exponent exponent) { return (mpz_class(1) << exponent) - 1; }

// s_k by GMP's general division, which shares no code with any engine.
inline Residue plain_lucas_lehmer(Exponent exponent, std::uint32_t k) {
  const mpz_class modulus = mersenne(exponent);
  mpz_class s = 4;
  while (k-- > 0) {
    s = s * s + modulus - 2;
    s = ((s & modulus) + (s >> exponent)) % modulus;  // 2^p = 1, which spares a long division
  }
  return {exponent, s};
}

// start^(2^k), likewise.
inline Residue plain_squarings(const Residue& start, std::uint32_t k) {
  const mpz_class power = mpz_class(1) << k;
  mpz_class x = start.value();
  mpz_powm(x.get_mpz_t(), x.get_mpz_t(), power.get_mpz_t(), mersenne(start.exponent()).get_mpz_t());
  return {start.exponent(), x};
}

// As if the bit had changed in memory.
inline Residue flipped(const Residue& residue, std::uint32_t bit) {
  return {residue.exponent(), residue.value() ^ (mpz_class(1) << bit), residue.fingerprint()};
}

// The message of the `Expected` that `action` throws.
template <class Expected, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in '" << text << "'";
}

inline testing::AssertionResult is_sound(const Health& health) {
  if (health.is_sound()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "round-off " << health.round_off << ", damage to '" << health.damage << "'";
}

// Empty if there is a GPU.
inline std::string why_no_gpu() {
  try {
    list_gpus();
    return "";
  } catch (const DeviceUnavailable& cause) {
    return std::string("needs a GPU: ") + cause.what();
  }
}

}  // namespace lehmer
