// The plain counterpart of copy_engine.cuh.
#pragma once

#include "fused/tile.cuh"

namespace lehmer::kernels::fused {

template <Shape S>
class CopyByThreads {
 public:
  template <class Arguments>
  LEHMER_DEVICE CopyByThreads(Tile<S>& tile, const Arguments& arguments, unsigned index)
      : tile_(tile), matrix_(arguments.matrix), index_(index) {}

  template <class Meanwhile>
  LEHMER_DEVICE void load(const Meanwhile& meanwhile) const {
    meanwhile();
    for (unsigned i = threadIdx.x; i < cells; i += S.threads) tile_.cells[i] = in_memory(i);
    __syncthreads();
  }

  LEHMER_DEVICE void store() const {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < cells; i += S.threads) in_memory(i) = tile_.cells[i];
  }

 private:
  static constexpr unsigned run = S.run_points();
  static constexpr unsigned cells = S.runs() * run;

  [[nodiscard]] LEHMER_DEVICE Complex& in_memory(unsigned i) const {
    return matrix_.points[S.is_column ? i / run * matrix_.pitch + index_ * run + i % run
                                      : index_ * matrix_.pitch + i];
  }

  Tile<S>& tile_;
  const Matrix& matrix_;
  unsigned index_;
};

}  // namespace lehmer::kernels::fused
