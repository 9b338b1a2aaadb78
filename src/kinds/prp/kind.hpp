// Fermat's probable-prime test to the base 3, and the certification of such a test's proof. Both
// square: x_k = x_(k-1)^2, from x_0 = 3 or from a value that PrimeNet gives.
#pragma once

#include "run/state.hpp"

namespace lehmer {

extern const Kind prp_kind;
extern const Kind cert_kind;

// Throws a UsageError if the base cannot test this exponent.
void check_base(Exponent exponent);

// Whether the folder has that of a Cert, in its own file or in a checkpoint.
bool has_start_value(const fs::path& folder, const TestSpec& cert);

std::unique_ptr<Task> make_prp_task(const TaskSetup& setup);
std::unique_ptr<Task> make_cert_task(const TaskSetup& setup);

}  // namespace lehmer
