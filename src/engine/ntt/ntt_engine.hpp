// The engine with an exact transform in integers, for cards whose FP64 is slow.
#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "ntt/shape.hpp"

namespace lehmer {

// On the current device, whose blocks may have `shared_bytes`.
std::unique_ptr<Engine> make_ntt_engine(const kernels::ntt::Shape& shape, Exponent exponent,
                                        std::size_t shared_bytes);

}  // namespace lehmer
