// Tile transfers by Hopper's copy engine, in kernels that overlap.
#pragma once

#include <type_traits>

#include "device/hopper.cuh"
#include "fused/tile.cuh"

namespace lehmer::kernels::fused {

template <Shape S>
class CopyEngine {
 public:
  using Arguments = std::conditional_t<S.is_column, ColumnArguments, RowArguments>;

  LEHMER_DEVICE CopyEngine(Tile<S>& tile, const Arguments& arguments, unsigned index)
      : arguments_(arguments),
        index_(index),
        cells_(hopper::shared_address(tile.cells)),
        arrival_(hopper::shared_address(&tile.arrival)) {}

  // The whole block then sees the tile, and whatever `meanwhile` wrote.
  template <class Meanwhile>
  LEHMER_DEVICE void load(const Meanwhile& meanwhile) const {
    if (threadIdx.x == 0) {
      hopper::expect_bytes(arrival_, bytes);
      start_load();
    }
    meanwhile();
    __syncthreads();
    hopper::wait_for_loads(arrival_);
  }

  LEHMER_DEVICE void store() const {
    hopper::show_to_copy_engine();
    __syncthreads();
    if (threadIdx.x != 0) return;
    start_store();
    hopper::wait_for_stores();
  }

 private:
  static constexpr unsigned bytes = S.cells() * sizeof(Complex);
  static constexpr unsigned box_bytes = S.box_runs() * S.run_points() * sizeof(Complex);
  static constexpr unsigned run_doubles = 2 * S.run_points();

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

  LEHMER_DEVICE void start_load() const {
    if constexpr (S.is_column) {
      LEHMER_UNROLL
      for (unsigned box = 0; box < S.boxes(); ++box) {
        hopper::load_box(cells_ + box * box_bytes, &arguments_.map, index_ * run_doubles,
                         box * S.box_runs(), arrival_, cache_policy(box * S.box_runs()));
      }
    } else {
      hopper::load_bytes(cells_, row_pair(), bytes, arrival_, cache_policy(index_));
    }
  }

  LEHMER_DEVICE void start_store() const {
    if constexpr (S.is_column) {
      LEHMER_UNROLL
      for (unsigned box = 0; box < S.boxes(); ++box) {
        hopper::store_box(&arguments_.map, index_ * run_doubles, box * S.box_runs(),
                          cells_ + box * box_bytes, cache_policy(box * S.box_runs()));
      }
    } else {
      hopper::store_bytes(row_pair(), cells_, bytes, cache_policy(index_));
    }
  }

  const Arguments& arguments_;
  unsigned index_;
  unsigned cells_;
  unsigned arrival_;
};

}  // namespace lehmer::kernels::fused
