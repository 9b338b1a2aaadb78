#include "audit/audit.hpp"
#include "device/exact_check.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

__global__ void open_operation(IterationState state, Operation operation) {
  Ledger& ledger = state.audit->ledger;
  ledger.expected = sum_in(*operation.tag);
  ledger.squares = operation.factor_tag == nullptr ? 1 : 0;
  if (ledger.squares == 0) ledger.expected = ledger.expected * sum_in(*operation.factor_tag);
  ledger.shift = operation.shift;
  state.audit->two = operation.two;
}

__global__ void close_operation(IterationState state, std::int32_t* tag) {
  const CheckNumber sum = ExactCheck(state).settle();
  if (threadIdx.x == 0) *tag = tag_of(sum);
}

}  // namespace

cudaError_t launch_open(cudaStream_t stream, IterationState state, const Operation& operation) {
  return launch(open_operation, 1, 1, stream, state, operation);
}

cudaError_t launch_close(cudaStream_t stream, IterationState state, std::int32_t* tag) {
  return launch(close_operation, 1, warp_threads, stream, state, tag);
}

}  // namespace lehmer::kernels
