// The saves of an exponent that other GIMPS programs have left, and that a test cannot take over.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "math/exponent.hpp"

namespace lehmer {

// Such a test goes on from some saves, which are then not named.
enum class OwnTest { ll, prp };

// A warning for each. Goes by names alone.
std::vector<std::string> foreign_saves(const fs::path& folder, Exponent exponent, OwnTest test);

// Prime95 fits an exponent below 80 million into seven characters.
std::string prime95_save_name(Exponent exponent);

}  // namespace lehmer
