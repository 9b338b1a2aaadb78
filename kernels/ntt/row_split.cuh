// Splits a row that is too long for a block's registers into parts, in place, and joins them again.
//
// The blocks of the parts do that together, so that a tile stays in the L2 cache meanwhile. Each
// takes pieces of the split while any are left, and the last to finish its part does the join. So a
// block waits only for those that are running.
#pragma once

#include "ntt/butterfly.cuh"
#include "ntt/memory.cuh"
#include "ntt/row_block.cuh"

namespace lehmer::kernels::ntt {

template <class F>
class RowSplit {
 public:
  LEHMER_DEVICE RowSplit(const Arguments& arguments, const FieldArguments<F>& field)
      : arguments_(arguments),
        field_(field),
        block_(arguments.shape),
        parts_(1U << block_.log_parts),
        counts_(arguments.split_counts[block_.job]) {}

  LEHMER_DEVICE void split() const {
    unsigned piece = of_first_thread([&] { return atomicAdd(&counts_.pieces_taken, 1U); });
    while (piece < parts_) {
      transform<Direction::forward>(piece, piece + 1);
      piece = after_stores([&] {
        atomicAdd(&counts_.pieces_done, 1U);
        return atomicAdd(&counts_.pieces_taken, 1U);
      });
    }
    if (threadIdx.x == 0) {
      const volatile std::uint32_t& done = counts_.pieces_done;
      Audit& audit = *arguments_.state.audit;
      for (std::uint32_t polls = 1; done != parts_ && is_patient(audit, polls);) ++polls;
      __threadfence();
    }
    __syncthreads();
  }

  // Every block calls this after its part. One of them gets true, and may then join.
  [[nodiscard]] LEHMER_DEVICE bool is_last() const {
    return 0 != after_stores([&] {
             if (atomicInc(&counts_.parts_done, parts_ - 1) != parts_ - 1) return 0U;
             counts_.pieces_taken = counts_.pieces_done = 0;
             __threadfence();
             return 1U;
           });
  }

  LEHMER_DEVICE void join() const { transform<Direction::inverse>(0, parts_); }

 private:
  static constexpr unsigned threads = 8 * warp_threads;
  static constexpr unsigned part_cells = 16 * threads;

  template <class Give>
  static LEHMER_DEVICE unsigned of_first_thread(const Give& give) {
    auto& shared = *static_cast<unsigned*>(dynamic_shared_memory());
    if (threadIdx.x == 0) shared = give();
    __syncthreads();
    const unsigned given = shared;
    __syncthreads();
    return given;
  }

  // The same, once other blocks can see all that this one has stored.
  template <class Give>
  static LEHMER_DEVICE unsigned after_stores(const Give& give) {
    __syncthreads();
    return of_first_thread([&] {
      __threadfence();
      return give();
    });
  }

  template <Direction D>
  LEHMER_DEVICE void transform(unsigned first_piece, unsigned end_piece) const {
    if (parts_ == 8) {
      butterflies<D, 8>(first_piece, end_piece);
    } else if (parts_ == 4) {
      butterflies<D, 4>(first_piece, end_piece);
    } else {
      butterflies<D, 2>(first_piece, end_piece);
    }
  }

  // A thread loads eight points at a time, to wait for memory less often.
  template <Direction D, unsigned Size>
  LEHMER_DEVICE void butterflies(unsigned first_piece, unsigned end_piece) const {
    constexpr unsigned piece_cells = part_cells / Size;
    constexpr unsigned at_once = 8 / Size;
    constexpr Caching result = D == Direction::forward ? Caching::kept : Caching::streamed;
    const Shape& shape = arguments_.shape;
    const auto powers =
        twist_from<Size>(field_.twiddles + twiddle_index(shape.band_row(block_.tile), 1));
    LEHMER_NO_UNROLL
    for (unsigned first = first_piece * piece_cells + threadIdx.x; first < end_piece * piece_cells;
         first += at_once * threads) {
      Gaussian<F>* const cells =
          field_.points + (row_tile_offset<F>(shape, block_.tile) + cell_offset<F>(first));
      Gaussian<F> x[at_once][Size];
      LEHMER_UNROLL
      for (unsigned i = 0; i < 8; ++i) {
        x[i / Size][i % Size] =
            load_point(cells[cell_offset<F>(i / Size * threads + i % Size * part_cells)]);
      }
      LEHMER_UNROLL
      for (unsigned k = 0; k < at_once; ++k) {
        butterfly<D>(powers, x[k]);
        LEHMER_UNROLL
        for (unsigned i = 0; i < Size; ++i) {
          store_point<result>(cells[cell_offset<F>(k * threads + i * part_cells)], x[k][i]);
        }
      }
    }
  }

  const Arguments& arguments_;
  const FieldArguments<F>& field_;
  RowBlock<RowSize::split> block_;
  unsigned parts_;
  SplitCounts& counts_;
};

}  // namespace lehmer::kernels::ntt
