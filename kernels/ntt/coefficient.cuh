// Joins a convolution's residues in the two fields, by the Chinese remainder theorem.
#pragma once

#include "ntt/m31.cuh"
#include "ntt/m61.cuh"

namespace lehmer::kernels::ntt {

// The integer below 2^91 in size that has two given residues: low + 2^61 high.
struct Coefficient {
  Coefficient() = default;

  // That is wide + high (2^61 - 1), and 2^61 - 1 = -1 / 2 modulo 2^31 - 1. `wide` is
  // below 2 in size.
  LEHMER_HOST_DEVICE Coefficient(M61 wide, M31 narrow) {
    const M31 half = M31::of(static_cast<std::int64_t>(wide.value)) - narrow;
    const auto twice = static_cast<std::int32_t>((half + half).twice);
    high = (twice >> 1) - (twice >> 31);
    low = wide.value - static_cast<std::uint64_t>(std::int64_t{high});
  }

  friend LEHMER_HOST_DEVICE Coefficient operator-(Coefficient x) {
    x.low = 0 - x.low;
    x.high = -x.high;
    return x;
  }

  // Three times the integer is then low + 2^61 3 high. `low` is first brought below 2^60 in size.
  LEHMER_HOST_DEVICE void triple_low() {
    const std::int64_t moved = static_cast<std::int64_t>(low + (1ULL << 60)) >> M61::bits;
    high += static_cast<std::int32_t>(moved);
    low = 3 * (low - (static_cast<std::uint64_t>(moved) << M61::bits));
  }

  // As a share of the product of the moduli, in units of 2^-31.
  [[nodiscard]] LEHMER_HOST_DEVICE std::uint32_t size() const {
    return static_cast<std::uint32_t>(high < 0 ? -high : high);
  }

  std::uint64_t low;  // in two's complement
  std::int32_t high;
};

}  // namespace lehmer::kernels::ntt
