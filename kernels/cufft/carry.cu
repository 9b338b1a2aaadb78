#include "cufft/carry.hpp"
#include "device/round_off.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

// One thread's run of neighbouring words.
template <std::uint32_t Size>
class Group {
 public:
  LEHMER_DEVICE Group(const WordGrid& grid, const CarryTables& tables, std::uint32_t index)
      : grid_(grid),
        first_word_(index * Size),
        word_weights_(tables.word_weights + index % carry_threads),
        block_weight_(tables.block_weights[index / carry_threads]),
        block_phase_(tables.block_phases[index / carry_threads]) {
    phases_[0] = grid.add_phases(block_phase_, tables.thread_phases[index % carry_threads]);
    LEHMER_UNROLL
    for (std::uint32_t i = 1; i < Size; ++i) phases_[i] = grid.next_phase(phases_[i - 1]);
  }

  LEHMER_DEVICE void load(const std::int32_t* words) {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words_[i] = words[first_word_ + i];
  }

  // Takes the words from a convolution as if no carry came in, and returns the carry out.
  LEHMER_DEVICE std::int64_t normalize(const Complex* convolution, const Subtrahend& subtrahend,
                                       Rounder& rounder) {
    std::int64_t sum = 0;
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) {
      const Complex pair = convolution[first_word_ / 2 + i / 2];
      rounder.add_rounded(sum, i % 2 == 0 ? pair.re : pair.im, weight(i).inverse);
      if (first_word_ + i == subtrahend.word) sum -= subtrahend.amount;
      words_[i] = split_word(sum, grid_.width(phases_[i]));
    }
    return sum;
  }

  // Adds the carry out of the group before. False if the last word cannot hold what is left of it.
  LEHMER_DEVICE bool absorb(std::int64_t sum) {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i + 1 < Size; ++i) {
      sum += words_[i];
      words_[i] = split_word(sum, grid_.width(phases_[i]));
    }
    sum += words_[Size - 1];
    words_[Size - 1] = static_cast<std::int32_t>(sum);
    return words_[Size - 1] == sum;
  }

  LEHMER_DEVICE void store(std::int32_t* words) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; ++i) words[first_word_ + i] = words_[i];
  }

  LEHMER_DEVICE void store(Complex* weighted) const {
    LEHMER_UNROLL
    for (std::uint32_t i = 0; i < Size; i += 2) {
      weighted[(first_word_ + i) / 2] = {words_[i] * weight(i).forward,
                                         words_[i + 1] * weight(i + 1).forward};
    }
  }

 private:
  [[nodiscard]] LEHMER_DEVICE Weight weight(std::uint32_t i) const {
    const Weight local = word_weights_[i * carry_threads];
    const bool wrapped = phases_[i] < block_phase_;
    return {block_weight_.forward * (wrapped ? 0.5 : 1.0) * local.forward,
            block_weight_.inverse * (wrapped ? 2.0 : 1.0) * local.inverse};
  }

  WordGrid grid_;
  std::uint32_t first_word_;
  const Weight* word_weights_;
  Weight block_weight_;
  std::uint32_t block_phase_;
  std::uint32_t phases_[Size]{};
  std::int32_t words_[Size]{};
};

template <std::uint32_t Size>
__global__ void __launch_bounds__(carry_threads)
    weigh(IterationState state, CarryTables tables, const std::int32_t* words, Complex* weighted) {
  const std::uint32_t index = blockIdx.x * carry_threads + threadIdx.x;
  if (index >= state.grid.length / Size) return;
  Group<Size> group(state.grid, tables, index);
  group.load(words);
  group.store(weighted);
}

// A group's carry out depends on its own words alone. So one extra warp can work out the carry into
// the block from the group before it, and no block waits for another.
constexpr std::uint32_t carry_launch_threads = carry_threads + warp_threads;

template <std::uint32_t Size, class Output>
__global__ void __launch_bounds__(carry_launch_threads)
    carry(IterationState state, CarryTables tables, const Complex* convolution, Output* output) {
  __shared__ std::int64_t carry_into[carry_threads + 1];
  const std::uint32_t groups = state.grid.length / Size;
  // Last block first: cuFFT wrote the end of the array last, so that is what the L2 cache holds.
  const std::uint32_t first = (gridDim.x - 1 - blockIdx.x) * carry_threads;
  const bool owner = threadIdx.x < carry_threads && first + threadIdx.x < groups;
  const std::uint32_t before_first = (first == 0 ? groups : first) - 1;  // 2^p = 1

  Group<Size> group(state.grid, tables, owner ? first + threadIdx.x : before_first);
  Rounder rounder;
  const std::int64_t carry_out = group.normalize(convolution, *state.subtrahend, rounder);
  if (owner) carry_into[threadIdx.x + 1] = carry_out;
  if (threadIdx.x == carry_threads) carry_into[0] = carry_out;
  __syncthreads();

  float round_off = rounder.worst();
  if (owner) {
    if (!group.absorb(carry_into[threadIdx.x])) round_off = INFINITY;
    group.store(output);
  }
  record_round_off(state.round_off, round_off, *state.round_off);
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
                         const std::int32_t* words, Complex* weighted) {
  return launch_groups(weigh<short_group_words>, weigh<long_group_words>, carry_threads, stream,
                       state, tables, words, weighted);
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
