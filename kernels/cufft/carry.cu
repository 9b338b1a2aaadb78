#include "cufft/group.cuh"
#include "device/warp.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

// A group's carry out depends on its own words alone. So one extra warp can work out the carry into
// the block from the group before it, and no block waits for another.
constexpr std::uint32_t carry_launch_threads = carry_threads + warp_threads;

template <std::uint32_t Size>
__global__ void __launch_bounds__(carry_threads)
    weigh(IterationState state, LEHMER_GRID_CONSTANT CarryTables tables, const std::int32_t* words,
          Complex* weighted) {
  const std::uint32_t index = blockIdx.x * carry_threads + threadIdx.x;
  if (index >= state.grid.length / Size) return;
  Group<Size> group(state.grid, tables, index);
  group.load(words);
  group.store(weighted);
}

template <std::uint32_t Size, class Output>
__global__ void __launch_bounds__(carry_launch_threads)
    carry(IterationState state, LEHMER_GRID_CONSTANT CarryTables tables, const Complex* convolution,
          Output* output) {
  __shared__ std::int64_t carry_into[carry_threads + 1];
  Audit& audit = *state.audit;
  const std::uint32_t groups = state.grid.length / Size;
  // Last block first: cuFFT wrote the end of the array last, so that is what the L2 cache holds.
  const std::uint32_t first = (gridDim.x - 1 - blockIdx.x) * carry_threads;
  const std::uint32_t owners = min(carry_threads, groups - first);
  const bool owner = threadIdx.x < owners;
  const std::uint32_t before_first = (first == 0 ? groups : first) - 1;  // 2^p = 1

  Group<Size> group(state.grid, tables, owner ? first + threadIdx.x : before_first);
  Rounder<true> rounder;
  const std::int64_t carry_out =
      group.normalize(convolution, audit.two.subtrahend(), audit.multiplier, rounder);
  if (owner) carry_into[threadIdx.x + 1] = carry_out;
  if (threadIdx.x == carry_threads) carry_into[0] = carry_out;
  const float earlier_round_off = audit.round_off;
  const CheckNumber origin = tables.block_starts[first / carry_threads].weight;
  __syncthreads();
  if (threadIdx.x >= carry_threads) return;

  expose_shared_memory(carry_into, sizeof carry_into);
  Tally tally;
  if (owner) {
    group.absorb(carry_into[threadIdx.x]);
    tally = group.tally();
    group.store(output);
  }
  record_round_off(&audit.round_off, rounder.worst(), earlier_round_off);
  ExactCheck(state).record<true>(tally, origin);
}

// Launches whichever kernel has the group size for these words.
template <class Kernel, class... Arguments>
cudaError_t launch_groups(Kernel short_groups, Kernel long_groups, std::uint32_t threads,
                          cudaStream_t stream, IterationState state, Arguments... arguments) {
  const auto size = carry_group_words(state.grid.exponent, state.grid.length);
  return launch(size == short_group_words ? short_groups : long_groups,
                blocks_for(state.grid.length, size * carry_threads), threads, stream, state,
                arguments...);
}

template <class Output>
cudaError_t launch_carry_to(cudaStream_t stream, IterationState state, const CarryTables& tables,
                            const Complex* convolution, Output* output) {
  return launch_groups(carry<short_group_words, Output>, carry<long_group_words, Output>,
                       carry_launch_threads, stream, state, tables, convolution, output);
}

}  // namespace

cudaError_t launch_weigh(cudaStream_t stream, IterationState state, const CarryTables& tables,
                         const std::int32_t* words, Complex* weighted) {
  return launch_groups(weigh<short_group_words>, weigh<long_group_words>, carry_threads, stream,
                       state, tables, words, weighted);
}

cudaError_t launch_carry(cudaStream_t stream, IterationState state, const CarryTables& tables,
                         const Complex* convolution, std::int32_t* words) {
  return launch_carry_to(stream, state, tables, convolution, words);
}

cudaError_t launch_carry(cudaStream_t stream, IterationState state, const CarryTables& tables,
                         const Complex* convolution, Complex* weighted) {
  return launch_carry_to(stream, state, tables, convolution, weighted);
}

}  // namespace lehmer::kernels
