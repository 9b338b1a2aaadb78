// Names the values that a fault in a card's cores could change. These do nothing: the tests compile
// the kernels against their own version of this file.
#pragma once

#include "device/portable.cuh"
#include "device/sites.hpp"

namespace lehmer::kernels {

template <class T>
LEHMER_DEVICE void expose(Site /*site*/, T& /*value*/) {}

LEHMER_DEVICE void expose_shared_memory(void* /*memory*/, unsigned /*bytes*/) {}

}  // namespace lehmer::kernels
