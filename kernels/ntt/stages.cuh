// The stages that work in place in memory. A butterfly costs hundreds of instructions here, so the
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

// One job of a stage: 2^LogSize points that are 2^log_stride apart.
template <unsigned LogSize>
class Wing {
 public:
  static constexpr unsigned size = 1 << LogSize;

  LEHMER_DEVICE Wing(Subtrees trees, unsigned log_stride, unsigned job) : log_stride_(log_stride) {
    const unsigned nodes = 1U << (trees.log_span - log_stride - LogSize);
    const unsigned group = job >> log_stride;
    base_ = job + (group * (size - 1) << log_stride);
    node_ = trees.root * nodes + (group & (nodes - 1));
  }

  [[nodiscard]] LEHMER_DEVICE unsigned node() const { return node_; }

  template <class Points, unsigned Count>
  LEHMER_DEVICE void load(const Points& from, typename Points::Point (&x)[Count],
                          unsigned first = 0) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < Count; ++i) x[i] = from.load(base_, first + i, log_stride_);
  }

  template <class Points, unsigned Count>
  LEHMER_DEVICE void store(const Points& to, const typename Points::Point (&x)[Count],
                           unsigned first = 0) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < Count; ++i) to.store(base_, first + i, log_stride_, x[i]);
  }

 private:
  unsigned log_stride_;
  unsigned base_ = 0;
  unsigned node_ = 0;
};

// The subtrees' first stage. `twiddles` is the table, or NoTwist for the tree's root.
template <Direction D, unsigned LogSize, class Points, class Twiddles>
LEHMER_DEVICE void outer_stage(const Points& points, Subtrees trees, Twiddles twiddles) {
  using F = typename Points::Field;
  for_each_job(trees.count >> LogSize, [&](unsigned job) {
    const Wing<LogSize> wing(trees, trees.log_span - LogSize, job);
    Gaussian<F> x[1 << LogSize];
    wing.load(points, x);
    butterfly<D>(twist_of<F, 1 << LogSize>(twiddles, wing.node()), x);
    wing.store(points, x);
  });
}

// The same with a radix of 2, 4 or 8.
template <Direction D, class Points, class Twiddles>
LEHMER_DEVICE void outer_stage(const Points& points, Subtrees trees, unsigned log_size,
                               Twiddles twiddles) {
  if (log_size == 3) {
    outer_stage<D, 3>(points, trees, twiddles);
  } else if (log_size == 2) {
    outer_stage<D, 2>(points, trees, twiddles);
  } else {
    outer_stage<D, 1>(points, trees, twiddles);
  }
}

// The DFTs of one prime power across a column tile's bands. Band g Size + i odd / Size is input i
// of DFT g, which needs no twiddle factors (Good, J. R. Stat. Soc. B 20, 1958).
template <Direction D, unsigned Size>
LEHMER_DEVICE void odd_stage(const SharedPoints<M61>& m61, const SharedPoints<M31>& m31,
                             const Shape& shape) {
  const unsigned log_band_parts = shape.log_band_rows + 2;
  const unsigned parts = shape.odd << log_band_parts;
  const unsigned jobs = parts / Size;
  for_each_job(jobs, [&](unsigned job) {
    unsigned places[Size];
    M61 of_m61[Size];
    M31 of_m31[Size];
    unsigned index = job + ((job >> log_band_parts) * (Size - 1) << log_band_parts);
    LEHMER_UNROLL
    for (unsigned i = 0; i < Size; ++i, index = wrapped(index + jobs, parts)) {
      places[i] = index;
      of_m61[i] = m61.part(index);
      of_m31[i] = m31.part(index);
    }
    odd_dft(of_m61);
    odd_dft(of_m31);
    LEHMER_UNROLL
    for (unsigned i = 0; i < Size; ++i) {
      const unsigned from = D == Direction::forward ? i : (Size - i) % Size;
      m61.part(places[i]) = of_m61[from];
      m31.part(places[i]) = of_m31[from];
    }
  });
}

}  // namespace lehmer::kernels::ntt
