// Lets the same arithmetic compile for the device and for the host.
#pragma once

#include <cuda_runtime.h>

#define LEHMER_HOST_DEVICE __host__ __device__ __forceinline__
#define LEHMER_DEVICE __device__ __forceinline__

// That of this compilation, such as 860 for sm_86, or 0 for the host.
#ifdef __CUDA_ARCH__
#define LEHMER_ARCHITECTURE __CUDA_ARCH__
#else
#define LEHMER_ARCHITECTURE 0
#endif

// Keeps a kernel's arguments from being copied when a reference to them is taken.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define LEHMER_GRID_CONSTANT const
#else
#define LEHMER_GRID_CONSTANT const __grid_constant__
#endif

// A per-thread array stays in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define LEHMER_UNROLL _Pragma("unroll")
#define LEHMER_NO_UNROLL _Pragma("unroll 1")
#else
#define LEHMER_UNROLL
#define LEHMER_NO_UNROLL
#endif
