// The emulated GPU is older than the copy engine.
#include "cuda/tensor_map.hpp"

#include <stdexcept>

void lehmer::cuda::describe_boxes(void* /*map*/, void* /*array*/, Extent /*extent*/,
                                  std::uint32_t /*pitch*/, Extent /*box*/) {
  throw std::logic_error("the emulated GPU has no copy engine");
}
