#include "audit/audit.hpp"
#include "device/exact_check.cuh"
#include "launch.cuh"

namespace lehmer::kernels {
namespace {

__global__ void open_operation(IterationState state, Operation operation) {
  Ledger& ledger = state.audit->ledger;
  using Kind = Operation::Kind;
  const CheckNumber x = sum_in(*operation.tag);
  const CheckNumber y = operation.kind == Kind::squarings ? x : sum_in(*operation.other_tag);
  ledger.expected = operation.kind == Kind::sum          ? x + y
                    : operation.kind == Kind::difference ? x - y
                    : operation.kind == Kind::product    ? x * y
                                                         : x;
  ledger.squares = operation.kind == Kind::squarings ? 1 : 0;
  ledger.next_bit = operation.has_bits ? 1 : 0;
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
