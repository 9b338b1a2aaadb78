#include "audit/audit.hpp"
#include "device/warp.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

constexpr std::uint32_t threads = 256;

__global__ void begin(IterationState state, std::int32_t* words, Operation operation) {
  state.audit->two.restart(operation.shift, operation.unit);
  state.audit->words -= *state.checksum_of(words);
  if (operation.overwrites) *state.checksum_of(words) = 0;
}

__global__ void __launch_bounds__(threads)
    sum_tables(Audit* audit, const __grid_constant__ TableList list) {
  std::uint32_t sum = 0;
  for (const TableList::Table& table : list.tables) {
    for (std::uint32_t i = blockIdx.x * threads + threadIdx.x; i < table.size;
         i += gridDim.x * threads) {
      sum += checksum_term(i, table.words[i]);
    }
  }
  record_sum(&audit->tables, sum);
}

}  // namespace

cudaError_t launch_begin(cudaStream_t stream, IterationState state, std::int32_t* words,
                         Operation operation) {
  return launch(begin, 1, 1, stream, state, words, operation);
}

cudaError_t launch_sum_tables(cudaStream_t stream, Audit* audit, const TableList& list) {
  constexpr std::uint32_t words_per_thread = 8;
  std::uint32_t longest = 1;
  for (const TableList::Table& table : list.tables) longest = std::max(longest, table.size);
  return launch(sum_tables, blocks_for(longest, words_per_thread * threads), threads, stream, audit,
                list);
}

}  // namespace lehmer::kernels
