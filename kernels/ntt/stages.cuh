// The stages of a tile's transforms. A butterfly costs hundreds of instructions here, so the
// strides may be variables, and one kernel serves every length.
#pragma once

#include "device/intrinsics.cuh"
#include "device/warp.cuh"
#include "device/words.cuh"
#include "ntt/arguments.hpp"
#include "ntt/butterfly.cuh"
#include "ntt/odd_dft.cuh"
#include "ntt/points.cuh"

namespace lehmer::kernels::ntt {

// job(i) for each i below `count`. Each 32 jobs go to the lanes of one warp.
template <class Job>
LEHMER_DEVICE void for_each_job(unsigned count, const Job& job) {
  LEHMER_NO_UNROLL
  for (unsigned index = threadIdx.x; index < count; index += blockDim.x) job(index);
}

// Between two steps of 8 points a job, of which the wider has this stride. A warp's 256 points are
// its own if no butterfly reaches outside them.
LEHMER_DEVICE void sync_for_stride(unsigned log_stride) {
  if ((8U << log_stride) <= 8 * warp_threads) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

// A run of `count` points, in which each 2^log_span are the two lines of node `root` of the tree.
struct Subtrees {
  unsigned count;
  unsigned log_span;
  unsigned root;
};

// The twists of a node's butterflies: the powers of W(Size node).
template <class F, unsigned Size>
LEHMER_DEVICE auto twist_of(const Twiddle<F>* table, unsigned node) {
  return [first = table + twiddle_index(node, 1)](unsigned i) {
    return load_constant(first + twiddle_index(0, i * (8 / Size)));
  };
}

template <class F, unsigned Size>
LEHMER_DEVICE NoTwist twist_of(NoTwist none, unsigned /*node*/) {
  return none;
}

// The butterflies of 2^LogSize points that are 2^log_stride apart. `twiddles` is the table, or
// NoTwist for the tree's root.
template <Direction D, unsigned LogSize, class From, class To, class Twiddles>
LEHMER_DEVICE void stage(const From& from, const To& to, Subtrees trees, unsigned log_stride,
                         Twiddles twiddles) {
  using F = typename From::Field;
  constexpr unsigned size = 1 << LogSize;
  const unsigned nodes = 1U << (trees.log_span - log_stride - LogSize);
  for_each_job(trees.count / size, [&](unsigned job) {
    const unsigned group = job >> log_stride;
    const unsigned base = job + (group * (size - 1) << log_stride);
    Gaussian<F> x[size];
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) x[i] = from.load(base, i, log_stride);
    butterfly<D>(x, twist_of<F, size>(twiddles, trees.root * nodes + (group & (nodes - 1))));
    LEHMER_UNROLL
    for (unsigned i = 0; i < size; ++i) to.store(base, i, log_stride, x[i]);
  });
}

// The subtrees' first stage, of the radix that leaves this stride: 2, 4 or 8.
template <Direction D, class From, class To, class Twiddles>
LEHMER_DEVICE void outer_stage(const From& from, const To& to, Subtrees trees, unsigned log_stride,
                               Twiddles twiddles) {
  const unsigned log_size = trees.log_span - log_stride;
  if (log_size == 3) {
    stage<D, 3>(from, to, trees, log_stride, twiddles);
  } else if (log_size == 2) {
    stage<D, 2>(from, to, trees, log_stride, twiddles);
  } else {
    stage<D, 1>(from, to, trees, log_stride, twiddles);
  }
}

// The outer stage's stride, if stages of radix 8 then lead down to the stride 2^log_last.
LEHMER_DEVICE unsigned log_outer_stride(Subtrees trees, unsigned log_last) {
  return log_last + (trees.log_span - log_last - 1) / 3 * 3;
}

// radix_8(log_stride) for each stage between the outer one and the stride 2^log_last, in the order
// of the direction, with the barriers before, between and after them.
template <Direction D, class Stage>
LEHMER_DEVICE void inner_stages(unsigned log_outer, unsigned log_last, const Stage& radix_8) {
  if constexpr (D == Direction::forward) {
    __syncthreads();
    for (unsigned log_stride = log_outer; log_stride != log_last;) {
      radix_8(log_stride -= 3);
      sync_for_stride(log_stride);
    }
  } else {
    for (unsigned log_stride = log_last; log_stride != log_outer; log_stride += 3) {
      sync_for_stride(log_stride);
      radix_8(log_stride);
    }
    __syncthreads();
  }
}

// The DFTs of one prime power across a column tile's bands. Band g Size + i odd / Size is input i
// of DFT g, which needs no twiddle factors (Good, J. R. Stat. Soc. B 20, 1958).
template <Direction D, unsigned Size, class F>
LEHMER_DEVICE void odd_stage(const SharedPoints<F>& points, const Shape& shape) {
  const unsigned log_band_parts = shape.log_band_rows + 2;
  const unsigned parts = shape.odd << log_band_parts;
  const unsigned jobs = parts / Size;
  for_each_job(jobs, [&](unsigned job) {
    F* places[Size];
    F x[Size];
    unsigned index = job + ((job >> log_band_parts) * (Size - 1) << log_band_parts);
    LEHMER_UNROLL
    for (unsigned i = 0; i < Size; ++i, index = wrapped(index + jobs, parts)) {
      places[i] = &points.part(index);
      x[i] = *places[i];
    }
    odd_dft(x);
    LEHMER_UNROLL
    for (unsigned i = 0; i < Size; ++i) {
      *places[i] = x[D == Direction::forward ? i : (Size - i) % Size];
    }
  });
}

}  // namespace lehmer::kernels::ntt
