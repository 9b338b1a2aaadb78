// One whole test for the library. Both ways give nothing if the context has asked for a stop.
#pragma once

#include <optional>

#include "library/caller.hpp"
#include "run/plan.hpp"
#include "run/result.hpp"

namespace lehmer::library {

// With every check and recovery, but no file.
std::optional<Result> run_in_memory(const TestPlan& plan, const Call& call);

// As `lehmer EXPONENT` runs work that is no assignment.
std::optional<Result> run_in_folder(TestPlan plan, const fs::path& folder, const Call& call);

}  // namespace lehmer::library
