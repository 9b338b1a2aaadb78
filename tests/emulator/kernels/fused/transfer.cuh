// Takes the place of kernels/fused/transfer.cuh, so that one build has both kinds of transfer.
#pragma once

#include "fused/copy_by_threads.cuh"
#include "fused/copy_engine.cuh"

namespace lehmer::kernels::fused {

using hopper::wait_for_previous_kernel;
inline void let_next_kernel_start() {}

template <Shape S>
class Transfer {
 public:
  Transfer(Tile<S>& tile, const typename CopyEngine<S>::Arguments& arguments, unsigned index)
      : engine_(tile, arguments, index), threads_(tile, arguments, index) {}

  template <class Meanwhile>
  void load(const Meanwhile& meanwhile) const {
    emulator::is_hopper ? engine_.load(meanwhile) : threads_.load(meanwhile);
  }

  void store() const { emulator::is_hopper ? engine_.store() : threads_.store(); }

 private:
  CopyEngine<S> engine_;
  CopyByThreads<S> threads_;
};

}  // namespace lehmer::kernels::fused
