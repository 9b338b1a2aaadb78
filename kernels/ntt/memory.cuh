// How the passes reach the matrix.
//
// The points of M61 are two thirds of it. They are streamed: marked to leave the L2 cache first. A
// cache that is too small for the whole matrix then keeps those of M31.
#pragma once

#include <bit>
#include <type_traits>

#include "device/portable.cuh"

namespace lehmer::kernels::ntt {

enum class Caching { kept, streamed };

#ifdef __CUDA_ARCH__
template <class T>
using VectorOf = std::conditional_t<sizeof(T) == sizeof(int4), int4, int2>;

LEHMER_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
#endif

// Of 8 or 16 bytes, which do not stay in the L1 cache. That is small, and holds the tables. Only a
// kept load sees what another block of this kernel has stored.
template <Caching C = Caching::kept, class T>
LEHMER_DEVICE T load_point(const T& from) {
#ifdef __CUDA_ARCH__
  const auto* const vector = reinterpret_cast<const VectorOf<T>*>(&from);
  return std::bit_cast<T>(C == Caching::kept ? __ldcg(vector) : __ldcs(vector));
#else
  return from;
#endif
}

template <Caching C = Caching::kept, class T>
LEHMER_DEVICE void store_point(T& to, T point) {
#ifdef __CUDA_ARCH__
  if constexpr (C == Caching::streamed) {
    return __stcs(reinterpret_cast<VectorOf<T>*>(&to), std::bit_cast<VectorOf<T>>(point));
  }
#endif
  to = point;
}

// Of 16 bytes of a table. The compiler would load each part where it is used, and wait there.
template <class T>
LEHMER_DEVICE T load_now(const T& from) {
#ifdef __CUDA_ARCH__
  int4 vector;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(vector.x), "=r"(vector.y), "=r"(vector.z), "=r"(vector.w)
               : "l"(&from));
  return std::bit_cast<T>(vector);
#else
  return from;
#endif
}

// Shared memory. Left to itself, the compiler copies a point of M61 to other registers on the way.
// Before sm_80 this form would spill instead.
template <class T>
LEHMER_DEVICE T load_shared(const T& from) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(int4) && LEHMER_ARCHITECTURE >= 800) {
    int4 vector;
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(vector.x), "=r"(vector.y), "=r"(vector.z), "=r"(vector.w)
                 : "r"(shared_address(&from))
                 : "memory");
    return std::bit_cast<T>(vector);
  }
#endif
  return from;
}

template <class T>
LEHMER_DEVICE void store_shared(T& to, T point) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(int4) && LEHMER_ARCHITECTURE >= 800) {
    const auto vector = std::bit_cast<int4>(point);
    asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(&to)),
                 "r"(vector.x), "r"(vector.y), "r"(vector.z), "r"(vector.w)
                 : "memory");
    return;
  }
#endif
  to = point;
}

// Of 16 bytes to shared memory. They are there, for this thread, after `finish_copies`. Unlike
// loads, such copies take no lines of the L1 cache, for want of which all other accesses would
// wait.
template <Caching C = Caching::kept, class T>
LEHMER_DEVICE void start_copy(T& to, const T& from) {
  static_assert(sizeof(T) == 16);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const unsigned address = shared_address(&to);
  if constexpr (C == Caching::kept) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(&from) : "memory");
  } else {
    // ptxas 13.0 makes an illegal instruction of this if it can split a uniform term off the
    // address. It cannot with those of TilePoints.
    asm volatile(
        "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy;\n"
        "cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, policy; }" ::"r"(address),
        "l"(&from)
        : "memory");
  }
#else
  to = load_point<C>(from);
#endif
}

LEHMER_DEVICE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace lehmer::kernels::ntt
