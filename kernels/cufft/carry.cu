#include <type_traits>

#include "cufft/group.cuh"
#include "device/warp.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

// A group's carry out depends on its own words alone. So one extra warp can work out the carry into
// the block from the group before it, and no block waits for another.
constexpr std::uint32_t carry_launch_threads = carry_threads + warp_threads;

// Shared memory in which a block adds up its threads' terms, each below 2^40 in size.
struct BlockSum {
  // Every thread calls this, and after a barrier one calls `add_to`.
  LEHMER_DEVICE void enter(std::int64_t term) {
    const auto high = static_cast<std::int32_t>(warp_sum(static_cast<unsigned>(term >> 16)));
    const unsigned low = warp_sum(static_cast<unsigned>(term & 0xFFFF));
    if (threadIdx.x % warp_threads == 0) {
      of_warp[threadIdx.x / warp_threads] = std::int64_t{high} * 0x10000 + low;
    }
  }

  LEHMER_DEVICE void add_to(CheckSum* total, std::uint32_t threads) const {
    std::int64_t sum = 0;
    for (std::uint32_t warp = 0; warp < threads / warp_threads; ++warp) sum += of_warp[warp];
    atomicAdd(total, static_cast<CheckSum>(sum));
  }

  std::int64_t of_warp[carry_launch_threads / warp_threads];
};

template <std::uint32_t Size>
__global__ void __launch_bounds__(carry_threads)
    weigh(IterationState state, CarryTables tables, const std::int32_t* words, Complex* weighted,
          CheckSum* sum) {
  __shared__ BlockSum operand;
  const std::uint32_t index = blockIdx.x * carry_threads + threadIdx.x;
  const bool owner = index < state.grid.length / Size;
  Group<Size> group(state.grid, tables, owner ? index : 0);
  if (owner) {
    group.load(words);
    group.store(weighted);
  }
  record_sum(&state.audit->words, owner ? group.checksum() : 0);
  operand.enter(group.operand_sum());
  __syncthreads();
  if (threadIdx.x == 0) operand.add_to(sum, carry_threads);
}

template <std::uint32_t Size, class Output>
__global__ void __launch_bounds__(carry_launch_threads)
    carry(IterationState state, CarryTables tables, const Complex* convolution, Output* output) {
  constexpr bool goes_on = std::is_same_v<Output, Complex>;
  __shared__ std::int64_t carry_into[carry_threads + 1];
  __shared__ BlockSum result;
  __shared__ BlockSum operand;
  Audit& audit = *state.audit;
  const std::uint32_t groups = state.grid.length / Size;
  // Last block first: cuFFT wrote the end of the array last, so that is what the L2 cache holds.
  const std::uint32_t first = (gridDim.x - 1 - blockIdx.x) * carry_threads;
  const std::uint32_t owners = min(carry_threads, groups - first);
  const bool owner = threadIdx.x < owners;
  const std::uint32_t before_first = (first == 0 ? groups : first) - 1;  // 2^p = 1

  Group<Size> group(state.grid, tables, owner ? first + threadIdx.x : before_first);
  Rounder rounder;
  WeightedSum rounded;
  const std::int64_t carry_out =
      group.normalize(convolution, audit.two.subtrahend(), rounder, rounded);
  if (owner) carry_into[threadIdx.x + 1] = carry_out;
  if (threadIdx.x == carry_threads) carry_into[0] = carry_out;
  const float earlier_round_off = audit.round_off;
  result.enter(owner ? rounded.folded() : 0);
  __syncthreads();

  // Two blocks work out each carry between them, from separate readings, and these must cancel.
  if (threadIdx.x == carry_threads) {
    result.of_warp[carry_threads / warp_threads] = fold(carry_into[owners]) - fold(carry_out);
    result.add_to(&audit.product.balance, carry_launch_threads);
  }
  float round_off = rounder.worst();
  if (owner) {
    if (!group.absorb(carry_into[threadIdx.x])) round_off = INFINITY;
    group.store(output);
  }
  record_round_off(&audit.round_off, round_off, earlier_round_off);
  if constexpr (goes_on) {
    operand.enter(owner ? group.operand_sum() : 0);
    __syncthreads();
    if (threadIdx.x == carry_threads) operand.add_to(&audit.product.operand, carry_threads);
  } else {
    record_sum(state.checksum_of(output), owner ? group.checksum() : 0);
  }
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
cudaError_t launch_carry_to(cudaStream_t stream, IterationState state, CarryTables tables,
                            const Complex* convolution, Output* output) {
  return launch_groups(carry<short_group_words, Output>, carry<long_group_words, Output>,
                       carry_launch_threads, stream, state, tables, convolution, output);
}

}  // namespace

cudaError_t launch_weigh(cudaStream_t stream, IterationState state, CarryTables tables,
                         const std::int32_t* words, Complex* weighted, CheckSum* sum) {
  return launch_groups(weigh<short_group_words>, weigh<long_group_words>, carry_threads, stream,
                       state, tables, words, weighted, sum);
}

cudaError_t launch_carry(cudaStream_t stream, IterationState state, CarryTables tables,
                         const Complex* convolution, std::int32_t* words) {
  return launch_carry_to(stream, state, tables, convolution, words);
}

cudaError_t launch_carry(cudaStream_t stream, IterationState state, CarryTables tables,
                         const Complex* convolution, Complex* weighted) {
  return launch_carry_to(stream, state, tables, convolution, weighted);
}

}  // namespace lehmer::kernels
