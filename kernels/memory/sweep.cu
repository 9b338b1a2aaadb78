#include "device/portable.cuh"
#include "launch.cuh"
#include "memory/sweep.hpp"

namespace lehmer::kernels {
namespace {

constexpr std::uint32_t threads = Sweep::threads_per_block;

// Loads in flight for each thread, to keep the memory busy.
constexpr std::uint32_t words_at_once = 4;

// SplitMix64's finalizer.
LEHMER_DEVICE std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

LEHMER_DEVICE std::uint64_t upright_word(MemoryPattern pattern, std::uint64_t pair,
                                         std::uint64_t index) {
  switch (pattern) {
    case MemoryPattern::solid:
      return 0;
    case MemoryPattern::checkerboard:
      return std::uint64_t{0x5555555555555555} << index % 2;
    case MemoryPattern::walking_bit:
      return std::uint64_t{1} << (index + pair) % 64;
    case MemoryPattern::address:
      return index;
    default:
      return mixed(index + (pair + 1) * 0x9E3779B97F4A7C15);
  }
}

LEHMER_DEVICE std::uint64_t word_at(const Sweep& sweep, std::uint32_t round, std::size_t index) {
  const std::uint64_t word = upright_word(sweep.pattern, round / 2, index);
  return round % 2 == 0 ? word : ~word;
}

__global__ void __launch_bounds__(threads) fill(Sweep sweep) {
  const std::size_t stride = std::size_t{sweep.blocks} * threads;
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < sweep.count; i += stride) {
    sweep.words[i] = word_at(sweep, 0, i);
  }
}

__global__ void __launch_bounds__(threads) compare_and_write(Sweep sweep, std::uint32_t round) {
  const std::size_t stride = std::size_t{sweep.blocks} * threads;
  const std::uint32_t thread = blockIdx.x * threads + threadIdx.x;
  SweepFaults faults{};
  for (std::size_t first = thread; first < sweep.count; first += words_at_once * stride) {
    std::uint64_t found[words_at_once];
    LEHMER_UNROLL
    for (std::uint32_t j = 0; j < words_at_once; ++j) {
      const std::size_t i = first + j * stride;
      found[j] = i < sweep.count ? sweep.words[i] : 0;
    }
    LEHMER_UNROLL
    for (std::uint32_t j = 0; j < words_at_once; ++j) {
      const std::size_t i = first + j * stride;
      if (i >= sweep.count) break;
      const std::uint64_t wrong = found[j] ^ word_at(sweep, round, i);
      faults.words += wrong != 0 ? 1 : 0;
      faults.bits |= wrong;
      sweep.words[i] = word_at(sweep, round + 1, i);
    }
  }
  if (faults.words == 0) return;
  sweep.faults[thread].words += faults.words;
  sweep.faults[thread].bits |= faults.bits;
}

}  // namespace

cudaError_t launch_fill(cudaStream_t stream, Sweep sweep) {
  return launch(fill, sweep.blocks, threads, stream, sweep);
}

cudaError_t launch_sweep(cudaStream_t stream, Sweep sweep, std::uint32_t round) {
  return launch(compare_and_write, sweep.blocks, threads, stream, sweep, round);
}

}  // namespace lehmer::kernels
