// The stages of a tile's transforms, in place in shared memory.
//
// Inwards they run outer, middle, inner, and outwards in reverse. The two inner stages share their
// registers with the pass's own step, so the pass calls those itself.
#pragma once

#include "fused/outer_stage.cuh"

namespace lehmer::kernels::fused {

template <Shape S, Way W>
LEHMER_DEVICE void middle_butterfly(Tile<S>& tile, const Twiddles<S>& twiddles, unsigned job) {
  const unsigned offset = job % Tile<S>::group_cells;
  const unsigned sub = job / Tile<S>::group_cells;
  const auto cell = [&](unsigned i) -> Complex& {
    return tile.template cell<Order::working>(sub * S.middle, i, offset);
  };
  const unsigned line = offset % S.run_points() / 2;
  const auto twist = W == Way::inward
                         ? twiddles.inward_middle(line, sub * S.sides() + offset % S.sides())
                         : twiddles.outward_middle(offset / S.run_points());
  Complex x[S.middle];
  LEHMER_UNROLL
  for (unsigned i = 0; i < S.middle; ++i) x[i] = cell(i);
  dft<Radix{S.middle}, direction_of<S, W>>(x, twist);
  LEHMER_UNROLL
  for (unsigned i = 0; i < S.middle; ++i) cell(i) = x[i];
}

// The inner butterflies of both lines at one position, which one thread holds at once.
template <Shape S>
class InnerPair {
 public:
  LEHMER_DEVICE InnerPair(Tile<S>& tile, unsigned position) : tile_(tile), position_(position) {}

  LEHMER_DEVICE void transform_in(unsigned line, const Twist<Radix{S.inner}>& twist) {
    LEHMER_UNROLL
    for (unsigned i = 0; i < S.inner; ++i) x[line][i] = cell(line, i);
    dft<Radix{S.inner}, direction_of<S, Way::inward>>(x[line], twist);
  }

  LEHMER_DEVICE void transform_out(unsigned line) {
    dft<Radix{S.inner}, direction_of<S, Way::outward>>(x[line], NoTwist{});
    LEHMER_UNROLL
    for (unsigned i = 0; i < S.inner; ++i) cell(line, i) = x[line][i];
  }

  Complex x[2][S.inner]{};

 private:
  LEHMER_DEVICE Complex& cell(unsigned line, unsigned i) {
    return tile_.template cell<Order::working>(position_ / S.sides(), 0, position_ % S.sides(),
                                               i * S.run_points() + line * S.sides());
  }

  Tile<S>& tile_;
  unsigned position_;
};

struct DoNothing {
  LEHMER_DEVICE void operator()() const {}
};

// Everything from a stored tile to a stored tile, with step(position) for the inner stages. A
// kernel that starts or ends in the step leaves out that half. Every thread calls after_steps()
// before the last barrier, where a warp that is early would only wait.
template <Shape S, bool Inward, bool Outward, class Step, class AfterSteps = DoNothing>
LEHMER_DEVICE void transform_around(Tile<S>& tile, const Twiddles<S>& twiddles, const Step& step,
                                    const AfterSteps& after_steps = {}) {
  const auto inward = [&](unsigned job) {
    if constexpr (Inward) middle_butterfly<S, Way::inward>(tile, twiddles, job);
  };
  const auto outward = [&](unsigned job) {
    if constexpr (Outward) middle_butterfly<S, Way::outward>(tile, twiddles, job);
  };
  if constexpr (Inward) {
    outer_stage<S, Way::inward>(tile, twiddles);
    __syncthreads();
    expose_shared_memory(&tile, sizeof tile);
  }
  constexpr unsigned jobs = S.points() / S.middle;
  if constexpr (jobs == S.positions() && warp_threads % Tile<S>::group_cells == 0) {
    // A warp keeps to its own cells here, so the warps may drift apart and share the pipes better.
    constexpr unsigned lanes = (jobs + warp_threads - 1) / warp_threads * warp_threads;
    for_each_job<S, lanes>([&](unsigned job) {
      const bool busy = lanes == jobs || job < jobs;
      if (busy) inward(job);
      __syncwarp();
      if (busy) step(job);
      __syncwarp();
      if (busy) outward(job);
    });
  } else {
    for_each_job<S, jobs>(inward);
    __syncthreads();
    for_each_job<S, S.positions()>(step);
    __syncthreads();
    for_each_job<S, jobs>(outward);
  }
  after_steps();
  if constexpr (Outward) {
    __syncthreads();
    expose_shared_memory(&tile, sizeof tile);
    outer_stage<S, Way::outward>(tile, twiddles);
  }
}

}  // namespace lehmer::kernels::fused
