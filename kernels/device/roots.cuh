// Any n-th root of unity w^k, w = exp(-2 pi i / n), from two tables of about sqrt(n) entries.
#pragma once

#include <cstdint>

#include "device/complex.cuh"

namespace lehmer::kernels {

struct Roots {
  const Complex* coarse;  // w^(i 2^fine_bits)
  const Complex* fine;    // w^i - 1: small, so its own rounding error is negligible
  std::uint32_t fine_bits;

  // For 0 <= k <= n.
  LEHMER_HOST_DEVICE Complex operator()(std::uint32_t k) const {
    const Complex base = coarse[k >> fine_bits];
    return base + base * fine[k & ((1U << fine_bits) - 1)];
  }
};

}  // namespace lehmer::kernels
