#include "math/fingerprint.hpp"

namespace lehmer {
namespace {

constexpr std::int64_t fingerprint_modulus = (std::int64_t{1} << Fingerprint::order) - 1;

}  // namespace

Fingerprint::Fingerprint(std::int64_t value)
    : value_((value % fingerprint_modulus + fingerprint_modulus) % fingerprint_modulus) {}

Fingerprint Fingerprint::reduced(std::uint64_t value) {
  return Fingerprint(static_cast<std::int64_t>(value % fingerprint_modulus));
}

Fingerprint Fingerprint::of(const mpz_class& value) {
  const auto* const number = value.get_mpz_t();
  const auto size = static_cast<std::int64_t>(mpn_mod_1(
      mpz_limbs_read(number), static_cast<mp_size_t>(mpz_size(number)), fingerprint_modulus));
  return Fingerprint(value < 0 ? -size : size);
}

Fingerprint Fingerprint::power_of_two(std::uint32_t power) {
  return reduced(1ULL << power % order);
}

Fingerprint Fingerprint::mersenne(std::uint32_t exponent) {
  return reduced((1ULL << exponent % order) - 1);
}

Fingerprint operator+(Fingerprint a, Fingerprint b) {
  return Fingerprint::reduced(a.value_ + b.value_);
}

Fingerprint operator-(Fingerprint a, Fingerprint b) {
  return Fingerprint::reduced(a.value_ + fingerprint_modulus - b.value_);
}

// In limbs of 31 bits, with 2^62 = 2. The four terms stay below 2^64.
Fingerprint operator*(Fingerprint a, Fingerprint b) {
  constexpr std::uint64_t limb = 1ULL << 31;
  const std::uint64_t a_low = a.value_ % limb;
  const std::uint64_t b_low = b.value_ % limb;
  const std::uint64_t a_high = a.value_ / limb;
  const std::uint64_t b_high = b.value_ / limb;
  const std::uint64_t middle = a_low * b_high + a_high * b_low;
  return Fingerprint::reduced(a_low * b_low + middle % limb * limb + 2 * (middle / limb) +
                              2 * a_high * b_high);
}

}  // namespace lehmer
