// docs/usage.md lists these for users. A number never changes its meaning.
#pragma once

namespace lehmer {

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

}  // namespace lehmer
