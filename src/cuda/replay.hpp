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
  // Enqueues one round, given its number in its graph. For one number it must always make the same
  // launches on the stream, with the same arguments.
  using Round = std::function<void(std::uint32_t)>;

  // `run` takes whole multiples of this many rounds, and the rest in shorter graphs.
  static constexpr std::uint32_t period = 64;

  Replay(cudaStream_t stream, Round enqueue);

  void run(std::uint32_t times);

 private:
  struct Block {
    std::uint32_t times;
    GraphExec graph;  // captured when first needed
  };

  [[nodiscard]] GraphExec capture(std::uint32_t times) const;
  void keep_queue_short();

  cudaStream_t stream_;
  Round enqueue_;
  // The host pays for each launch and wake-up, however long the graph is.
  std::array<Block, 5> blocks_{{{2048, {}}, {256, {}}, {period, {}}, {8, {}}, {1, {}}}};
  std::array<Event, 3> in_flight_{make_event(), make_event(), make_event()};
};

}  // namespace lehmer::cuda
