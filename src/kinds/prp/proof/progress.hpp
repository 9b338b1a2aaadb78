// Tells the user how the building or the verifying of a proof is going.
#pragma once

#include <string_view>

#include "app/console.hpp"
#include "base/stopwatch.hpp"
#include "math/exponent.hpp"

namespace lehmer {

class ProofDisplay {
 public:
  // `stage` is "building" or "verifying".
  ProofDisplay(Console& console, Exponent exponent, std::string_view stage);

  void advanced(double fraction);

 private:
  void report(double fraction);

  Console& console_;
  Exponent exponent_;
  std::string_view stage_;
  Stopwatch since_bar_;
  Stopwatch since_line_;
};

}  // namespace lehmer
