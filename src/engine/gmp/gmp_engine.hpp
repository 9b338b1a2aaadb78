// Exact arithmetic on one CPU core: the reference for the other engines.
#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace lehmer {

std::unique_ptr<Engine> make_gmp_engine(Exponent exponent);

}  // namespace lehmer
