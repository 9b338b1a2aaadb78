// How the threads of a row block trade points between stages.
//
// The points stay in registers, eight of each line in a thread. Shared memory has room for one
// line of M61, so that two blocks fit any multiprocessor with 96 KiB.
#pragma once

#include "device/exposure.cuh"
#include "device/intrinsics.cuh"
#include "device/warp.cuh"
#include "ntt/arguments.hpp"
#include "ntt/memory.cuh"
#include "ntt/pointwise.cuh"

namespace lehmer::kernels::ntt {

template <class F>
struct Lines {
  Gaussian<F> a[8];
  Gaussian<F> b[8];
};

// A thread's points are as far apart as the block has threads in the outer stage, 32 apart in the
// middle one and 4 in the inner one. From the middle stage on, each warp keeps to itself.
enum class RowStage { outer, middle, inner };

// A full part has 2048 points in each line, and eight warps.
template <class F, bool IsFull>
class RowExchange {
 public:
  using Point = Gaussian<F>;

  LEHMER_DEVICE RowExchange() : cells_(static_cast<Point*>(dynamic_shared_memory())) {
    static_assert(warp_cells * sizeof(Point) + sizeof(WarpTwiddles<F>) <= Shape::row_warp_bytes);
  }

  // Room for this warp's, after the cells of all.
  [[nodiscard]] LEHMER_DEVICE WarpTwiddles<F>& twiddles() const {
    return reinterpret_cast<WarpTwiddles<F>*>(cells_ + warps() * warp_cells)[warp()];
  }

  // A thread writes only to the cells that it last read, so no wait comes first.
  template <RowStage From, RowStage To>
  LEHMER_DEVICE void trade(Lines<F>& lines) const {
    constexpr bool crosses_warps = From == RowStage::outer || To == RowStage::outer;
    const auto sync = [&] { crosses_warps ? __syncthreads() : __syncwarp(); };
    write<From>(lines.a, 0);
    if constexpr (second_line == 0) {
      sync();
      read<To>(lines.a, 0);
      sync();
    }
    write<From>(lines.b, second_line);
    sync();
    expose_shared_memory(cells_, warps() * warp_cells * sizeof(Point));
    if constexpr (second_line != 0) read<To>(lines.a, 0);
    read<To>(lines.b, second_line);
  }

  // After the inner stage a thread has one point each of eight leaves. It trades them for two whole
  // leaves, of which the second waits in shared memory.
  LEHMER_DEVICE void to_leaves(const Lines<F>& lines, Leaves<F>& first) const {
    __syncwarp();
    for_each_share(lines, 0, [](Point& cell, Point point) { store_shared(cell, point); });
    __syncwarp();
    for_each_of_leaf(first, [](const Point& cell, Point& point) { point = load_shared(cell); });
    __syncwarp();
    for_each_share(lines, 1, [](Point& cell, Point point) { store_shared(cell, point); });
    __syncwarp();
  }

  LEHMER_DEVICE void swap_leaves(Leaves<F>& leaves) const {
    for_each_of_leaf(leaves, [](Point& cell, Point& point) {
      const Point waiting = load_shared(cell);
      store_shared(cell, point);
      point = waiting;
    });
  }

  LEHMER_DEVICE void from_leaves(const Leaves<F>& first, Lines<F>& lines) const {
    __syncwarp();
    for_each_share(lines, 1, [](const Point& cell, Point& point) { point = load_shared(cell); });
    __syncwarp();
    for_each_of_leaf(first, [](Point& cell, Point point) { store_shared(cell, point); });
    __syncwarp();
    for_each_share(lines, 0, [](const Point& cell, Point& point) { point = load_shared(cell); });
    __syncwarp();
  }

  static LEHMER_DEVICE unsigned threads() { return IsFull ? 8 * warp_threads : blockDim.x; }
  static LEHMER_DEVICE unsigned warps() { return threads() / warp_threads; }
  static LEHMER_DEVICE unsigned warp() { return fresh_thread_index() / warp_threads; }
  static LEHMER_DEVICE unsigned lane() { return fresh_thread_index() % warp_threads; }

 private:
  // Each 32 points of a line are a chunk. With its padding, no access meets a bank twice. A chunk
  // of M31 has room for both lines.
  static constexpr unsigned second_line = sizeof(Point) == 8 ? 36 : 0;
  static constexpr unsigned chunk_cells = sizeof(Point) == 8 ? 76 : 36;
  static constexpr unsigned warp_cells = 8 * chunk_cells;

  // That of this thread and three others in the inner stage.
  [[nodiscard]] LEHMER_DEVICE Point* inner_chunk() const {
    return cells_ + fresh_thread_index() / 4 * chunk_cells;
  }

  template <RowStage Stage>
  [[nodiscard]] LEHMER_DEVICE Point* cell(unsigned i) const {
    if constexpr (Stage == RowStage::inner) return inner_chunk() + lane() % 4 + 4 * i;
    if constexpr (Stage == RowStage::middle) {
      return cells_ + (warp() * warp_cells + lane()) + i * chunk_cells;
    }
    return cells_ + (warp() * chunk_cells + lane()) + i * warps() * chunk_cells;
  }

  template <RowStage Stage>
  LEHMER_DEVICE void write(const Point (&line)[8], unsigned offset) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) store_shared(cell<Stage>(i)[offset], line[i]);
  }

  template <RowStage Stage>
  LEHMER_DEVICE void read(Point (&line)[8], unsigned offset) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) line[i] = load_shared(cell<Stage>(i)[offset]);
  }

  // Point m of leaf 2 j + `half` is in cell 9 m + j of the chunk, and 4 further for line b.
  template <class OfLines, class Move>
  LEHMER_DEVICE void for_each_share(OfLines& lines, unsigned half, const Move& move) const {
    Point* const cells = inner_chunk() + lane() % 4 * 9;
    LEHMER_UNROLL
    for (unsigned j = 0; j < 4; ++j) {
      move(cells[j], lines.a[2 * j + half]);
      move(cells[j + 4], lines.b[2 * j + half]);
    }
  }

  template <class OfLeaves, class Move>
  LEHMER_DEVICE void for_each_of_leaf(OfLeaves& leaves, const Move& move) const {
    Point* const cells = inner_chunk() + lane() % 4;
    LEHMER_UNROLL
    for (unsigned m = 0; m < Leaves<F>::size; ++m) {
      move(cells[9 * m], leaves.a[m]);
      move(cells[9 * m + 4], leaves.b[m]);
    }
  }

  Point* cells_;
};

}  // namespace lehmer::kernels::ntt
