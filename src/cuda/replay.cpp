#include "cuda/replay.hpp"

#include <algorithm>
#include <utility>

namespace lehmer::cuda {

Replay::Replay(cudaStream_t stream, Round enqueue)
    : stream_(stream), enqueue_(std::move(enqueue)) {}

void Replay::run(std::uint32_t times) {
  for (Block& block : blocks_) {
    for (; times >= block.times; times -= block.times) {
      if (!block.graph) block.graph = capture(block.times);
      check(cudaGraphLaunch(block.graph.get(), stream_), "launching a graph");
      if (block.times >= period) keep_queue_short();
    }
  }
}

GraphExec Replay::capture(std::uint32_t times) const {
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "capturing a graph");
  cudaGraph_t captured = nullptr;
  try {
    for (std::uint32_t i = 0; i < times; ++i) enqueue_(i);
  } catch (...) {
    static_cast<void>(cudaStreamEndCapture(stream_, &captured));
    const Graph discarded(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream_, &captured), "capturing a graph");
  const Graph graph(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "instantiating a graph");
  return GraphExec(executable);
}

// A launch spins while the driver's queue is full, so sleep until only two graphs are left in it.
void Replay::keep_queue_short() {
  check(cudaEventRecord(in_flight_.front().get(), stream_), "recording an event");
  std::rotate(in_flight_.begin(), in_flight_.begin() + 1, in_flight_.end());
  check(cudaEventSynchronize(in_flight_.front().get()), "running the kernels");
}

}  // namespace lehmer::cuda
