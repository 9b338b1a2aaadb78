// A thread's place, and how a value is gathered from every thread into one in device memory. All
// threads of a warp gather together.
#pragma once

#include <bit>
#include <cstdint>

#include "device/portable.cuh"

namespace lehmer::kernels {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned whole_warp = ~0U;

// threadIdx.x and blockIdx.x, read anew. What follows from them then takes no register meanwhile.
LEHMER_DEVICE unsigned fresh_thread_index() {
  unsigned index = threadIdx.x;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
#endif
  return index;
}

LEHMER_DEVICE unsigned fresh_block_index() {
  unsigned index = blockIdx.x;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(index));
#endif
  return index;
}

template <class Combine>
LEHMER_DEVICE unsigned reduce_by_shuffles(unsigned value, Combine combine) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
}

LEHMER_DEVICE unsigned warp_max(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  return reduce_by_shuffles(value, [](unsigned a, unsigned b) { return max(a, b); });
#endif
}

// Modulo 2^32.
LEHMER_DEVICE unsigned warp_sum(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(whole_warp, value);
#else
  return reduce_by_shuffles(value, [](unsigned a, unsigned b) { return a + b; });
#endif
}

// Floats that are not negative order as their bits do. `earlier_max` is any earlier value of the
// maximum, and saves nearly all of the atomics.
LEHMER_DEVICE void record_round_off(float* running_max, float round_off, float earlier_max) {
  auto* const record = reinterpret_cast<unsigned*>(running_max);
  const unsigned worst = warp_max(std::bit_cast<unsigned>(round_off));
  if (threadIdx.x % warp_threads == 0 && worst > std::bit_cast<unsigned>(earlier_max)) {
    atomicMax(record, worst);
  }
}

}  // namespace lehmer::kernels
