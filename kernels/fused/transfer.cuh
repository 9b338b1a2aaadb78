// Moves tiles between device memory and shared memory. From Hopper on the copy engine does that,
// while the multiprocessor's other blocks compute; before, the block's own threads do.
//
// From Hopper on kernels overlap too. Until wait_for_previous_kernel returns, one may touch nothing
// that the one before it reads or writes.
#pragma once

#if __CUDA_ARCH__ >= 900
#include "fused/copy_engine.cuh"

namespace lehmer::kernels::fused {
template <Shape S>
using Transfer = CopyEngine<S>;
using hopper::let_next_kernel_start;
using hopper::wait_for_previous_kernel;
}  // namespace lehmer::kernels::fused
#else
#include "fused/copy_by_threads.cuh"

namespace lehmer::kernels::fused {
template <Shape S>
using Transfer = CopyByThreads<S>;
LEHMER_DEVICE void wait_for_previous_kernel() {}
LEHMER_DEVICE void let_next_kernel_start() {}
}  // namespace lehmer::kernels::fused
#endif
