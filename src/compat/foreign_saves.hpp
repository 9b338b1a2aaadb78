// The saves of an exponent that other GIMPS programs have left, and that a test cannot take over.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "run/kind.hpp"

namespace lehmer {

struct ForeignSave {
  std::filesystem::path file;
  std::string_view writer;
};

// Goes by names alone.
std::vector<ForeignSave> foreign_saves(const std::filesystem::path& folder, const TestSpec& test);

// Prime95 fits an exponent below 80 million into seven characters.
std::string prime95_save_name(Exponent exponent);

}  // namespace lehmer
