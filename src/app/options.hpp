// The command line and the ini file, checked and turned into what the commands need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/settings.hpp"
#include "base/errors.hpp"
#include "engine/choice/factory.hpp"
#include "run/assignment.hpp"

namespace lehmer {

// -h and -v.
struct PrintCommand {
  std::string text;
};

struct TestCommand {
  Assignment work;
  std::optional<std::uint32_t> shift;  // random if absent
  Settings settings;
  bool report = false;  // AutoPrimeNet may send the result, though it is of no assignment
};

struct QueueCommand {
  Settings settings;
  std::optional<std::size_t> workers;  // one for each GPU if absent
  bool wait;
};

struct StatusCommand {
  QueueCommand queue;
};

struct VerifyCommand {
  fs::path file;
};

struct MemoryTestCommand {
  std::size_t blocks;
  std::uint32_t rounds;
};

struct SelfTestCommand {
  enum class Set { short_list, long_list };
  Set set;
};

struct BenchCommand {
  enum class Engines { chosen, all };
  std::vector<Exponent> exponents;
  Engines engines;
  bool wants_report;
};

struct TuneCommand {
  std::uint32_t from_k;
  std::uint32_t to_k;
  int passes;
};

struct Options {
  using Command =
      std::variant<PrintCommand, TestCommand, QueueCommand, StatusCommand, VerifyCommand,
                   MemoryTestCommand, SelfTestCommand, BenchCommand, TuneCommand>;

  Command command;
  EngineRequest engine{};
  bool print_info = false;
  std::string notice{};
};

// Without the program's name. Throws UsageError, or FileError for the ini file.
Options parse_options(std::vector<std::string> arguments, const Warn& warn);

}  // namespace lehmer
