// An engine at the very top of its length's range, where now and then a batch is rounded wrongly.
#pragma once

#include <functional>
#include <memory>

#include "engine/engine.hpp"

namespace lehmer {

// A batch of squarings that fails is run again from the same words. A fault of the hardware does
// not repeat, and `finish` reports it as ever. If the batch fails in just the same way, a longer
// engine does it instead, and that counts in Engine::detours. `make_longer` gives null if there is
// none.
std::unique_ptr<Engine> make_detouring_engine(std::unique_ptr<Engine> engine, float round_off_limit,
                                              std::function<std::unique_ptr<Engine>()> make_longer);

}  // namespace lehmer
