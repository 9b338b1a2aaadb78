// The engine with an exact transform in integers, for cards whose FP64 is slow.
#pragma once

#include <memory>

#include "engine/card_limits.hpp"
#include "engine/engine.hpp"
#include "ntt/shape.hpp"

namespace lehmer {

// On the current device.
std::unique_ptr<Engine> make_ntt_engine(const kernels::ntt::Shape& shape, Exponent exponent,
                                        CardLimits limits);

}  // namespace lehmer
