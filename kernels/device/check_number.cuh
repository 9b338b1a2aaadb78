// The integers modulo the prime q in which the GPU engines check their products.
//
// (q - 1) / 2 is prime too, and is the order of 2. So 2 has an N-th root for every length N, and no
// two phases have the same weight. q is neither of the ntt engine's primes, in which a fault of the
// other would not show.
#pragma once

#include <cstdint>

#include "device/intrinsics.cuh"

namespace lehmer::kernels {

// In Montgomery's form: x is kept as x 2^32 modulo q, from 0 to q - 1.
struct CheckNumber {
  static constexpr std::uint32_t modulus = 2'147'481'143;
  static constexpr std::uint32_t order_of_two = (modulus - 1) / 2;
  static constexpr std::int32_t radix = 0U - 2 * modulus;  // 2^32 modulo q

  std::uint32_t form;

  static LEHMER_HOST_DEVICE CheckNumber of(std::uint32_t x) {
    return of_form(std::uint64_t{x} * radix);
  }

  // From a sum of forms.
  static LEHMER_HOST_DEVICE CheckNumber of_form(std::uint64_t sum) {
    return {static_cast<std::uint32_t>(sum % modulus)};
  }

  // x / 2^32 modulo q, below q in size if x is below 2^62 - 2^41. Two instructions.
  static LEHMER_HOST_DEVICE std::int32_t over_radix(std::uint64_t x) {
    constexpr std::uint32_t inverse = 0x3E2F'9F87;
    static_assert(inverse * modulus == 1);
    const auto multiple = static_cast<std::int32_t>(static_cast<std::uint32_t>(x) * inverse);
    return static_cast<std::int32_t>(
        upper_register(wide_mul_add(multiple, -static_cast<std::int32_t>(modulus), x)));
  }

  // A number below 2^44 in size that is congruent to x. Both are in two's complement.
  static LEHMER_HOST_DEVICE std::uint64_t folded(std::uint64_t x) {
    return wide_mul_add(static_cast<std::int32_t>(upper_register(x)), radix, x & 0xFFFF'FFFF);
  }

  // From a form between -q and q.
  static LEHMER_HOST_DEVICE CheckNumber of_signed_form(std::int32_t x) {
    const auto bits = static_cast<std::uint32_t>(x);
    return {bits + modulus < bits ? bits + modulus : bits};
  }

  [[nodiscard]] LEHMER_HOST_DEVICE CheckNumber halved_if(bool condition) const {
    return {condition ? (form + form % 2 * modulus) / 2 : form};
  }

  friend LEHMER_HOST_DEVICE CheckNumber operator+(CheckNumber a, CheckNumber b) {
    return of_signed_form(static_cast<std::int32_t>(a.form + b.form - modulus));
  }
  friend LEHMER_HOST_DEVICE CheckNumber operator-(CheckNumber a, CheckNumber b) {
    return of_signed_form(static_cast<std::int32_t>(a.form - b.form));
  }
  friend LEHMER_HOST_DEVICE CheckNumber operator*(CheckNumber a, CheckNumber b) {
    return of_signed_form(over_radix(std::uint64_t{a.form} * b.form));
  }
  friend LEHMER_HOST_DEVICE bool operator==(CheckNumber a, CheckNumber b) {
    return a.form == b.form;
  }
};

LEHMER_HOST_DEVICE CheckNumber raised(CheckNumber base, std::uint64_t power) {
  CheckNumber result = CheckNumber::of(1);
  for (; power != 0; power /= 2, base = base * base) {
    if (power % 2 != 0) result = result * base;
  }
  return result;
}

}  // namespace lehmer::kernels
