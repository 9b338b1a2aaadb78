// The command line, checked and turned into what the commands need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "drivers/lucas_lehmer.hpp"
#include "engine/factory.hpp"

namespace lehmer {

// -h and -v.
struct PrintCommand {
  std::string text;
};

// -info alone.
struct NoCommand {};

struct TestCommand {
  Exponent exponent;
  std::optional<std::uint32_t> shift;  // random if absent
  LlSettings settings;
};

struct SelfTestCommand {
  enum class Set { short_list, long_list };
  Set set;
};

struct BenchCommand {
  enum class Engines { chosen, all };
  std::vector<Exponent> exponents;
  Engines engines;
};

struct TuneCommand {
  std::uint32_t from_k;
  std::uint32_t to_k;
  int passes;
};

struct Options {
  std::variant<PrintCommand, NoCommand, TestCommand, SelfTestCommand, BenchCommand, TuneCommand>
      command;
  EngineRequest engine{};
  bool print_info = false;
};

// Without the program's name. Throws UsageError.
Options parse_options(std::vector<std::string> arguments);

}  // namespace lehmer
