// One fuzz target for each parser. A target may refuse its input with an Error; anything else that
// it throws, and anything that a sanitizer sees, is a finding.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lehmer::fuzz {

struct Target {
  // False if the input was refused.
  [[nodiscard]] bool accepts(std::string_view input) const;

  std::string name;
  std::vector<std::string> seeds;  // inputs that it accepts
  std::function<void(std::string_view)> parse;
};

const std::vector<Target>& targets();

}  // namespace lehmer::fuzz
