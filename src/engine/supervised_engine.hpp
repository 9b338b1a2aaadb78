// Keeps a hung GPU from hanging the test. Nothing can end a wait inside CUDA, so the engine lives
// on a thread of its own, which the caller can leave behind.
#pragma once

#include <functional>
#include <memory>

#include "engine/engine.hpp"

namespace lehmer {

using EngineMaker = std::function<std::unique_ptr<Engine>()>;

// An operation that takes more than `seconds` throws DeviceLost, unless the engine is the CPU's.
// `make` may take ten times as long, for a driver that compiles the kernels; it must own all that
// it uses.
std::unique_ptr<Engine> make_supervised_engine(EngineMaker make, double seconds);

// Then the process must end without running exit handlers, since CUDA's would wait too.
bool has_hung_engines();

}  // namespace lehmer
