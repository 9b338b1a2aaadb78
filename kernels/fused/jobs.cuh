// Shares out a stage's butterflies among a block's threads.
#pragma once

#include "device/warp.cuh"
#include "fused/shape.hpp"

namespace lehmer::kernels::fused {

// job(i) for each i below Count. Each 32 jobs go to the lanes of one warp.
template <Shape S, unsigned Count, class Job>
LEHMER_DEVICE void for_each_job(const Job& job) {
  static_assert(S.threads % warp_threads == 0);
  if constexpr (Count <= S.threads) {
    if (Count == S.threads || threadIdx.x < Count) job(threadIdx.x);
  } else {
    unsigned index = threadIdx.x;
    LEHMER_NO_UNROLL
    do {
      job(index);
      index += S.threads;
    } while (index < Count);
  }
}

}  // namespace lehmer::kernels::fused
