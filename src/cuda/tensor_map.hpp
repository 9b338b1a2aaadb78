// Describes a two-dimensional array of doubles to Hopper's copy engine.
#pragma once

#include <cstdint>

namespace lehmer::cuda {

struct Extent {
  std::uint32_t width;
  std::uint32_t height;
};

// Fills the 128 bytes at `map`. The array's rows are `pitch` doubles apart, and a copy moves a
// `box`. A load brings whole lines into the L2 cache, which serves the next box to the side as
// well.
void describe_boxes(void* map, void* array, Extent extent, std::uint32_t pitch, Extent box);

}  // namespace lehmer::cuda
