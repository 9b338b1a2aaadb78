#include "registers/linear.hpp"

#include <algorithm>

#include "audit/audit.hpp"
#include "device/exact_check.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

constexpr std::uint32_t threads = 256;

std::uint32_t blocks_over(std::uint32_t words) {
  return std::min(blocks_for(words, 8 * threads), 2048U);
}

LEHMER_DEVICE CheckNumber check_number_of(std::int64_t x) {
  constexpr std::int64_t q = CheckNumber::modulus;
  return CheckNumber::of(static_cast<std::uint32_t>(x % q + q));
}

// One word of the transform in x + sign y, split into a balanced word and a carry.
struct SumWord {
  LEHMER_DEVICE SumWord(const SumArguments& arguments, std::uint32_t index) {
    const WordGrid& grid = arguments.state.grid;
    phase = static_cast<std::uint32_t>(std::uint64_t{index} * (grid.length - grid.wide_words) %
                                       grid.length);
    const auto part = [&](std::uint32_t i) {
      return arguments.x[i] + std::int64_t{arguments.sign} * arguments.y[i];
    };
    const std::int64_t sum =
        arguments.held_grid.length == grid.length
            ? part(index)
            : part(2 * index) + (part(2 * index + 1) << arguments.held_grid.width(2 * phase));
    const std::uint32_t width = grid.width(phase);
    carry = (sum + (std::int64_t{1} << (width - 1))) >> width;
    value = sum - (carry << width);
  }

  std::uint32_t phase;
  std::int64_t value;
  std::int64_t carry;
};

// A carry goes one word on and no further, which leaves that word a unit or two off balance.
__global__ void __launch_bounds__(threads) add_words(LEHMER_GRID_CONSTANT SumArguments arguments) {
  const std::uint32_t length = arguments.state.grid.length;
  Tally tally;
  for (std::uint32_t i = blockIdx.x * threads + threadIdx.x; i < length; i += gridDim.x * threads) {
    const SumWord own(arguments, i);
    const std::int64_t carry = SumWord(arguments, (i == 0 ? length : i) - 1).carry;
    std::int64_t word = own.value + carry;
    const CheckNumber weight = raised(arguments.root, own.phase);
    tally.carries = tally.carries + check_number_of(carry) * weight;
    tally.words = tally.words + check_number_of(word) * weight;
    if (arguments.held_grid.length == length) {
      arguments.sum[i] = static_cast<std::int32_t>(word);
    } else {
      std::int32_t* const parts = arguments.sum + std::size_t{2} * i;
      parts[0] = split_word(word, arguments.held_grid.width(2 * own.phase));
      parts[1] = static_cast<std::int32_t>(word);
    }
  }
  ExactCheck(arguments.state).record<true>(tally, CheckNumber::of(1));
}

__global__ void __launch_bounds__(threads) write_one(std::int32_t* words, std::uint32_t length) {
  for (std::uint32_t i = blockIdx.x * threads + threadIdx.x; i < length; i += gridDim.x * threads) {
    words[i] = i == 0 ? 1 : 0;
    if (i == 0) words[length] = tag_of(CheckNumber::of(1));
  }
}

}  // namespace

cudaError_t launch_sum(cudaStream_t stream, const SumArguments& arguments) {
  return launch(add_words, blocks_over(arguments.state.grid.length), threads, stream, arguments);
}

cudaError_t launch_one(cudaStream_t stream, std::int32_t* words, std::uint32_t length) {
  return launch(write_one, blocks_over(length), threads, stream, words, length);
}

}  // namespace lehmer::kernels
