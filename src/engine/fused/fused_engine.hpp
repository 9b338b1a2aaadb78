// The engine with our own transform, which makes two passes over the data in each iteration.
#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "engine/fused/plan.hpp"
#include "engine/gpu.hpp"

namespace lehmer {

// On the current device.
std::unique_ptr<Engine> make_fused_engine(const FusedPlan& plan, Exponent exponent, const Gpu& gpu);

}  // namespace lehmer
