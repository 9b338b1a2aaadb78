// The work files that lie beside the one in use: worktodo.txt, and AutoPrimeNet's worktodo-N.txt.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "run/assignment.hpp"

namespace lehmer {

// The work files of one run.
struct ServedFiles {
  // The main one, and then the numbered ones in order. One may have only an add file so far.
  [[nodiscard]] std::vector<fs::path> list() const;

  fs::path main;
  bool with_numbered = false;  // those beside it
};

// With the lines that are on their way to it. Nothing if it cannot be read, or its disk is away.
std::optional<std::vector<Assignment>> assignments_in(const fs::path& work_file);

// Throws FileError.
std::set<Exponent> listed_exponents(const fs::path& work_file);

// Those with the usual names, beside it and in the folder `here`.
std::vector<fs::path> other_work_files(const fs::path& work_file, const fs::path& here);

struct Listing {
  fs::path work_file;
  Assignment line;
};

// In any of them, the one in use first: a line of this very work, or else one that has the same
// checkpoint files. Neither function changes a file.
std::optional<Listing> find_listing(const Assignment& work, const fs::path& work_file,
                                    const fs::path& folder);

// A sentence for each of the others that has work, none of which is running.
std::vector<std::string> unserved_work(const ServedFiles& served, const fs::path& folder);

}  // namespace lehmer
