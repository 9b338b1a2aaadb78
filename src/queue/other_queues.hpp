// The work files that lie beside the one in use: worktodo.txt, and AutoPrimeNet's worktodo-N.txt.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/assignment.hpp"

namespace lehmer {

std::vector<std::filesystem::path> other_work_files(const std::filesystem::path& work_file);

// With the lines that are on their way to it. None if it cannot be read. Changes nothing.
std::vector<Assignment> assignments_in(const std::filesystem::path& work_file);

// A sentence for each of the others that has work, none of which is running.
std::vector<std::string> unserved_work(const std::filesystem::path& work_file);

}  // namespace lehmer
