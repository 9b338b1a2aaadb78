// An engine under a Supervisor.
#pragma once

#include <functional>
#include <memory>

#include "engine/engine.hpp"

namespace lehmer {

using EngineMaker = std::function<std::unique_ptr<Engine>()>;

// An operation that takes more than `seconds` throws DeviceLost, and one that holds up a stop
// Interrupted, unless the engine is the CPU's. `make` may take ten times as long; it must own all
// that it uses.
std::unique_ptr<Engine> make_supervised_engine(EngineMaker make, double seconds);

}  // namespace lehmer
