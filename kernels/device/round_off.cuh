// Gathers every thread's round-off into one maximum in device memory.
#pragma once

#include "device/rounding.cuh"

namespace lehmer::kernels {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned whole_warp = ~0U;

LEHMER_DEVICE unsigned warp_max(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
#endif
}

// All threads of a warp call this together. Floats that are not negative order as their bits do.
// `earlier_max` is any earlier value of the maximum, and saves nearly all of the atomics.
LEHMER_DEVICE void record_round_off(float* running_max, float round_off, float earlier_max) {
  auto* const record = reinterpret_cast<unsigned*>(running_max);
  const unsigned worst = warp_max(bit_cast<unsigned>(round_off));
  if (threadIdx.x % warp_threads == 0 && worst > bit_cast<unsigned>(earlier_max)) {
    atomicMax(record, worst);
  }
}

}  // namespace lehmer::kernels
