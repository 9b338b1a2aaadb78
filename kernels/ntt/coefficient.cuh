// Joins a convolution's residues in the two fields, by the Chinese remainder theorem.
#pragma once

#include "ntt/m31.cuh"
#include "ntt/m61.cuh"

namespace lehmer::kernels::ntt {

// The integer below 2^91 in size that has two given residues: low + 2^61 high.
struct Coefficient {
  Coefficient() = default;

  // That is wide + high (2^61 - 1), and 2^61 - 1 = -1 / 2 modulo 2^31 - 1. So high is 2 d less the
  // nearest multiple of 2^31 - 1, where d = wide - narrow, with 2^32 taken as 2. A rough d tells
  // which multiple, unless high is within 2^6 of wrapping around.
  LEHMER_HOST_DEVICE Coefficient(M61 wide, M31 narrow) {
    const auto lower = static_cast<std::uint32_t>(wide.value);
    const auto upper = static_cast<std::int32_t>(upper_register(wide.value));
    const std::uint32_t negated = narrow.complement().twice;
    const std::int32_t eighth = (upper >> 2) + (1 << 26) + static_cast<std::int32_t>(lower >> 3) +
                                static_cast<std::int32_t>(negated >> 4);
    const std::uint32_t doubled = 2 * lower + negated + 4 * static_cast<std::uint32_t>(upper);
    high = sign_extend(doubled + static_cast<std::uint32_t>(eighth >> 27), M31::bits);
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
