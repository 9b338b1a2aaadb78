#include "math/residue.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/errors.hpp"

namespace lehmer {

static_assert(std::endian::native == std::endian::little && GMP_NAIL_BITS == 0,
              "GMP's limbs are taken to be the byte form");

void reduce_mod_mersenne(mpz_class& value, Fingerprint& fingerprint, Exponent exponent,
                         mpz_class& scratch) {
  const auto modulus = Fingerprint::mersenne(exponent);
  // high * 2^p + low = high + low. Floor division makes that hold for negative values too.
  while (value < 0 || mpz_sizeinbase(value.get_mpz_t(), 2) > exponent) {
    mpz_fdiv_q_2exp(scratch.get_mpz_t(), value.get_mpz_t(), exponent);
    mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), exponent);
    value += scratch;
    fingerprint = fingerprint - Fingerprint::of(scratch) * modulus;
  }
  if (mpz_scan0(value.get_mpz_t(), 0) == exponent) {
    value = 0;
    fingerprint = fingerprint - modulus;
  }
}

Residue::Residue(Exponent exponent, mpz_class value)
    : exponent_(exponent), fingerprint_(Fingerprint::of(value)), value_(std::move(value)) {
  mpz_class scratch;
  reduce_mod_mersenne(value_, fingerprint_, exponent_, scratch);
}

Residue::Residue(Exponent exponent, mpz_class value, Fingerprint expected)
    : exponent_(exponent), fingerprint_(expected), value_(std::move(value)) {
  mpz_class scratch;
  reduce_mod_mersenne(value_, fingerprint_, exponent_, scratch);
}

Residue Residue::random(Exponent exponent, std::uint32_t seed) {
  gmp_randclass generator(gmp_randinit_mt);
  generator.seed(seed);
  return {exponent, generator.get_z_bits(exponent)};
}

Residue Residue::from_bytes(Exponent exponent, std::string_view bytes) {
  mpz_class value;
  const auto limb_count = static_cast<mp_size_t>(bytes.size() / sizeof(mp_limb_t) + 1);
  mp_limb_t* limbs = mpz_limbs_write(value.get_mpz_t(), limb_count);
  limbs[limb_count - 1] = 0;
  std::memcpy(limbs, bytes.data(), bytes.size());
  mpz_limbs_finish(value.get_mpz_t(), limb_count);
  const auto fingerprint = Fingerprint::of(value);
  if (std::memcmp(limbs, bytes.data(), bytes.size()) != 0) throw DamagedMemory();
  return {exponent, std::move(value), fingerprint};
}

std::string Residue::to_bytes() const {
  std::string bytes(byte_count(exponent_), '\0');
  std::memcpy(bytes.data(), mpz_limbs_read(value_.get_mpz_t()),
              std::min(bytes.size(), mpz_size(value_.get_mpz_t()) * sizeof(mp_limb_t)));
  return bytes;
}

Residue Residue::shifted(std::uint32_t shift) const {
  shift %= exponent_;
  return {exponent_, value_ << shift, fingerprint_ * Fingerprint::power_of_two(shift)};
}

std::uint64_t Residue::res64(std::uint32_t shift) const {
  std::uint64_t bits = 0;
  for (std::uint32_t i = 0; i < std::min(exponent_, 64U); ++i) {
    if (mpz_tstbit(value_.get_mpz_t(), (shift + i) % exponent_) != 0) bits |= 1ULL << i;
  }
  return bits;
}

}  // namespace lehmer
