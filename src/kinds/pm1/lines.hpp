// The work lines of P-1, and those of tests that ask for it first.
#pragma once

#include "run/assignment.hpp"

namespace lehmer {

LineReading read_pm1_line(const Statement& statement);

// The fields of a test's line that ask for P-1. `flag` is part of the statement, and `done` takes
// its place afterwards.
struct Pm1Fields {
  std::string_view factored_bits;
  double tests_saved;
  std::string_view flag;
  std::string_view done;
};

LineReading with_pm1_first(LineReading test, const Statement& statement, const Pm1Fields& fields);

}  // namespace lehmer
