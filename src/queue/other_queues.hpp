// The work files that lie beside the one in use: worktodo.txt, and AutoPrimeNet's worktodo-N.txt.
#pragma once

#include <string>
#include <vector>

#include "run/assignment.hpp"

namespace lehmer {

struct Listing {
  fs::path work_file;
  Assignment line;
};

// In any of them, the one in use first: a line of this very work, or else one that has the same
// checkpoint files. Neither function changes a file.
std::optional<Listing> find_listing(const Assignment& work, const fs::path& work_file,
                                    const fs::path& folder);

// A sentence for each of the others that has work, none of which is running.
std::vector<std::string> unserved_work(const fs::path& work_file, const fs::path& folder);

}  // namespace lehmer
