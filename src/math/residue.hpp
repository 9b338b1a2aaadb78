// An integer modulo 2^p - 1, always fully reduced: 0 <= value < 2^p - 1.
// Engines, drivers and files exchange nothing else, so work moves freely between them.
//
// It keeps the fingerprint that its value should have. That is worked out from those of its
// sources and never taken anew, so damage stays visible through every copy and shift.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "math/exponent.hpp"
#include "math/fingerprint.hpp"

namespace lehmer {

inline mpz_class modulus_of(Exponent p) { return (mpz_class(1) << p) - 1; }

// Reduces any integer in place, and takes the same multiple of 2^p - 1 from its fingerprint.
// `scratch` spares a loop its allocations.
void reduce_mod_mersenne(mpz_class& value, Fingerprint& fingerprint, Exponent exponent,
                         mpz_class& scratch);

class Residue {
 public:
  Residue(Exponent exponent, mpz_class value);

  // With the fingerprint that `value` should have before it is reduced.
  Residue(Exponent exponent, mpz_class value, Fingerprint expected);

  static Residue random(Exponent exponent, std::uint32_t seed);

  // The byte form is little-endian and byte_count(p) = ceil(p / 8) bytes long.
  static std::size_t byte_count(Exponent exponent) { return (std::size_t{exponent} + 7) / 8; }
  static Residue from_bytes(Exponent exponent, std::string_view bytes);
  [[nodiscard]] std::string to_bytes() const;

  [[nodiscard]] Exponent exponent() const { return exponent_; }
  [[nodiscard]] const mpz_class& value() const { return value_; }
  [[nodiscard]] bool is_zero() const { return value_ == 0; }

  [[nodiscard]] Fingerprint fingerprint() const { return fingerprint_; }
  [[nodiscard]] bool is_intact() const { return Fingerprint::of(value_) == fingerprint_; }

  // value * 2^shift: a rotation to the left within p bits.
  [[nodiscard]] Residue shifted(std::uint32_t shift) const;

  // The low 64 bits of value / 2^shift.
  [[nodiscard]] std::uint64_t res64(std::uint32_t shift = 0) const;

  bool operator==(const Residue&) const = default;

 private:
  Exponent exponent_;
  Fingerprint fingerprint_;
  mpz_class value_;
};

}  // namespace lehmer
