// IBDWT products through cuFFT in FP64. The N weighted words are transformed as N / 2 complex
// points; our kernels do the rest.
#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "math/word_layout.hpp"

namespace lehmer {

// On the calling thread's current device.
std::unique_ptr<Engine> make_cufft_engine(const WordLayout& layout);

}  // namespace lehmer
