// Tile transfers by Hopper's copy engine (TMA), and its overlap of one kernel with the next.
#pragma once

#include <type_traits>

#include "fused/tile.cuh"

// On sm_120 a copy to a cluster's memory imports a call of the driver's, which reserves gigabytes
// of device memory. A block's own can be named from CUDA 12.8 on, which that card needs anyway.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define LEHMER_TO_SHARED ".shared::cta"
#else
#define LEHMER_TO_SHARED ".shared::cluster"
#endif

namespace lehmer::kernels::fused {

// Until this returns, a kernel may touch nothing that the one before it reads or writes.
LEHMER_DEVICE void wait_for_previous_kernel() { cudaGridDependencySynchronize(); }
LEHMER_DEVICE void let_next_kernel_start() { cudaTriggerProgrammaticLaunchCompletion(); }

template <Shape S>
class Transfer {
 public:
  using Arguments = std::conditional_t<S.is_column, ColumnArguments, RowArguments>;

  LEHMER_DEVICE Transfer(Tile<S>& tile, const Arguments& arguments, unsigned index)
      : arguments_(arguments),
        index_(index),
        cells_(shared_address(tile.cells)),
        arrival_(shared_address(&tile.arrival)) {}

  // The whole block then sees the tile, and whatever `meanwhile` wrote.
  template <class Meanwhile>
  LEHMER_DEVICE void load(const Meanwhile& meanwhile) const {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrival_) : "memory");
      show_to_copy_engine();
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrival_),
                   "n"(bytes)
                   : "memory");
      start_load();
    }
    meanwhile();
    __syncthreads();
    asm volatile(
        "{ .reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;\n"
        "@!done bra again; }" ::"r"(arrival_)
        : "memory");
  }

  LEHMER_DEVICE void store() const {
    show_to_copy_engine();
    __syncthreads();
    if (threadIdx.x != 0) return;
    start_store();
    // The block's shared memory must last until it has been read.
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
  }

 private:
  static constexpr unsigned bytes = S.cells() * sizeof(Complex);
  static constexpr unsigned box_bytes = S.box_runs() * S.run_points() * sizeof(Complex);
  static constexpr unsigned run_doubles = 2 * S.run_points();

  static LEHMER_DEVICE unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
  }

  static LEHMER_DEVICE void show_to_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  // The encodings are those of CUTLASS's CacheHintSm90. `createpolicy` cannot express "no hint",
  // and its evict_normal costs 5% where the matrix fits the cache.
  [[nodiscard]] LEHMER_DEVICE std::uint64_t cache_policy(unsigned pair) const {
    constexpr std::uint64_t no_hint = 0x1000'0000'0000'0000;
    constexpr std::uint64_t evict_first = 0x12F0'0000'0000'0000;
    return pair < arguments_.matrix.cached_pairs ? no_hint : evict_first;
  }

  [[nodiscard]] LEHMER_DEVICE Complex* row_pair() const {
    return arguments_.matrix.points + index_ * arguments_.matrix.pitch;
  }

  // The engine clips a column's last box at the end of the matrix.
  LEHMER_DEVICE void start_load() const {
    if constexpr (S.is_column) {
      LEHMER_UNROLL
      for (unsigned box = 0; box < S.boxes(); ++box) {
        asm volatile(
            "cp.async.bulk.tensor.2d" LEHMER_TO_SHARED
            ".global.mbarrier::complete_tx::bytes"
            ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(cells_ + box * box_bytes),
            "l"(&arguments_.map), "r"(index_ * run_doubles), "r"(box * S.box_runs()), "r"(arrival_),
            "l"(cache_policy(box * S.box_runs()))
            : "memory");
      }
    } else {
      asm volatile("cp.async.bulk" LEHMER_TO_SHARED
                   ".global.mbarrier::complete_tx::bytes"
                   ".L2::cache_hint [%0], [%1], %2, [%3], %4;" ::"r"(cells_),
                   "l"(row_pair()), "n"(bytes), "r"(arrival_), "l"(cache_policy(index_))
                   : "memory");
    }
  }

  LEHMER_DEVICE void start_store() const {
    if constexpr (S.is_column) {
      LEHMER_UNROLL
      for (unsigned box = 0; box < S.boxes(); ++box) {
        asm volatile(
            "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group"
            ".L2::cache_hint [%0, {%1, %2}], [%3], %4;" ::"l"(&arguments_.map),
            "r"(index_ * run_doubles), "r"(box * S.box_runs()), "r"(cells_ + box * box_bytes),
            "l"(cache_policy(box * S.box_runs()))
            : "memory");
      }
    } else {
      asm volatile(
          "cp.async.bulk.global.shared::cta.bulk_group"
          ".L2::cache_hint [%0], [%1], %2, %3;" ::"l"(row_pair()),
          "r"(cells_), "n"(bytes), "l"(cache_policy(index_))
          : "memory");
    }
  }

  const Arguments& arguments_;
  unsigned index_;
  unsigned cells_;
  unsigned arrival_;
};

}  // namespace lehmer::kernels::fused
