// An integer modulo the prime 2^61 - 1. Worked out beside a long number, it checks the host's
// arithmetic and memory: one flipped bit always shows, and other damage but for 1 case in 2^61.
#pragma once

#include <gmpxx.h>

#include <cstdint>

namespace lehmer {

class Fingerprint {
 public:
  // 2^order = 1
  static constexpr std::uint32_t order = 61;

  Fingerprint() = default;
  explicit Fingerprint(std::int64_t value);

  static Fingerprint of(const mpz_class& value);
  static Fingerprint power_of_two(std::uint32_t power);

  // 2^exponent - 1
  static Fingerprint mersenne(std::uint32_t exponent);

  friend Fingerprint operator+(Fingerprint a, Fingerprint b);
  friend Fingerprint operator-(Fingerprint a, Fingerprint b);
  friend Fingerprint operator*(Fingerprint a, Fingerprint b);
  bool operator==(const Fingerprint&) const = default;

 private:
  static Fingerprint reduced(std::uint64_t value);

  std::uint64_t value_ = 0;
};

}  // namespace lehmer
