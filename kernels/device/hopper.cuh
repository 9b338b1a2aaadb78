// Hopper's copy engine (TMA), and its overlap of one kernel with the next, as bare instructions.
// tests/emulator/hopper.cpp stands in for them on the CPU, and enforces the rules given here.
#pragma once

#include <cstdint>

#include "device/portable.cuh"

// On sm_120 a copy to a cluster's memory imports a call of the driver's, which reserves gigabytes
// of device memory. A block's own can be named from CUDA 12.8 on, which that card needs anyway.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define LEHMER_TO_SHARED ".shared::cta"
#else
#define LEHMER_TO_SHARED ".shared::cluster"
#endif

namespace lehmer::kernels::hopper {

LEHMER_DEVICE void wait_for_previous_kernel() { cudaGridDependencySynchronize(); }
LEHMER_DEVICE void let_next_kernel_start() { cudaTriggerProgrammaticLaunchCompletion(); }

LEHMER_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Of what this thread has written to shared memory.
LEHMER_DEVICE void show_to_copy_engine() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Sets up a barrier that opens once the loads that name it have brought so many bytes.
LEHMER_DEVICE void expect_bytes(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
  show_to_copy_engine();
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

LEHMER_DEVICE void wait_for_loads(unsigned barrier) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;\n"
      "@!done bra again; }" ::"r"(barrier)
      : "memory");
}

// Until this thread's stores have read their shared memory, the block must not end.
LEHMER_DEVICE void wait_for_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// Addresses and sizes are multiples of 16 bytes.
LEHMER_DEVICE void load_bytes(unsigned to, const void* from, unsigned bytes, unsigned barrier,
                              std::uint64_t cache_policy) {
  asm volatile("cp.async.bulk" LEHMER_TO_SHARED
               ".global.mbarrier::complete_tx::bytes"
               ".L2::cache_hint [%0], [%1], %2, [%3], %4;" ::"r"(to),
               "l"(from), "r"(bytes), "r"(barrier), "l"(cache_policy)
               : "memory");
}

LEHMER_DEVICE void store_bytes(void* to, unsigned from, unsigned bytes,
                               std::uint64_t cache_policy) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group"
      ".L2::cache_hint [%0], [%1], %2, %3;" ::"l"(to),
      "r"(from), "r"(bytes), "l"(cache_policy)
      : "memory");
}

// The box of cuda::describe_boxes at (x, y). In shared memory it starts at a multiple of 128 bytes.
// What lies outside the array is loaded as 0, which the barrier counts, and is not stored.
LEHMER_DEVICE void load_box(unsigned to, const void* map, unsigned x, unsigned y, unsigned barrier,
                            std::uint64_t cache_policy) {
  asm volatile("cp.async.bulk.tensor.2d" LEHMER_TO_SHARED
               ".global.mbarrier::complete_tx::bytes"
               ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
               "l"(map), "r"(x), "r"(y), "r"(barrier), "l"(cache_policy)
               : "memory");
}

LEHMER_DEVICE void store_box(const void* map, unsigned x, unsigned y, unsigned from,
                             std::uint64_t cache_policy) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group"
      ".L2::cache_hint [%0, {%1, %2}], [%3], %4;" ::"l"(map),
      "r"(x), "r"(y), "r"(from), "l"(cache_policy)
      : "memory");
}

}  // namespace lehmer::kernels::hopper
