// The patterns of the memory test.
#pragma once

#include <cstdint>

namespace lehmer::kernels {

// What each 64-bit word holds. Odd rounds invert it, so that every bit is flipped both ways.
enum class MemoryPattern : std::uint32_t { solid, checkerboard, walking_bit, address, random };

}  // namespace lehmer::kernels
