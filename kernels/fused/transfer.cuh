// Moves tiles between device memory and shared memory. From Hopper on the copy engine does that,
// while the multiprocessor's other blocks compute; before, the block's own threads do.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#include "fused/copy_engine.cuh"
#else
#include "fused/copy_by_threads.cuh"
#endif
