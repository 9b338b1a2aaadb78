#pragma once

#include <string>

#include "base/errors.hpp"

namespace lehmer {

// docs/usage.md lists these for users. A number never changes its meaning.
enum class ExitCode {
  ok = 0,
  file = 1,
  usage = 2,
  no_device = 3,
  arithmetic = 4,
  checkpoint = 5,
  device_failure = 6,
  internal = 7,
  restart = 8,
  invalid_proof = 9,
};

// Of a process that this one has started, and whose code it passes on.
struct ProcessFailure : Error {
  ProcessFailure(const std::string& cause, ExitCode its_code) : Error(cause), code(its_code) {}

  ExitCode code;
};

}  // namespace lehmer
