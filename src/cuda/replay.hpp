// Repeats a fixed sequence of launches through CUDA graphs, so that the host does next to nothing
// and the GPU never waits for it.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <functional>

#include "cuda/handles.hpp"

namespace lehmer::cuda {

class Replay {
 public:
  // `enqueue` must make the same launches on `stream`, with the same arguments, at every call.
  Replay(cudaStream_t stream, std::function<void()> enqueue);

  void run(std::uint32_t times);

 private:
  struct Block {
    std::uint32_t times;
    GraphExec graph;  // captured when first needed
  };

  [[nodiscard]] GraphExec capture(std::uint32_t times) const;
  void keep_queue_short();

  cudaStream_t stream_;
  std::function<void()> enqueue_;
  // The host pays for each launch and wake-up, however long the graph is.
  std::array<Block, 5> blocks_{{{2048, {}}, {256, {}}, {64, {}}, {8, {}}, {1, {}}}};
  std::array<Event, 3> in_flight_{make_event(), make_event(), make_event()};
};

}  // namespace lehmer::cuda
