// The command line and the ini file, checked and turned into what the commands need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/exponent_words.hpp"
#include "app/hooks.hpp"
#include "app/settings.hpp"
#include "base/errors.hpp"
#include "engine/choice/factory.hpp"
#include "queue/other_queues.hpp"
#include "run/assignment.hpp"
#include "run/requests.hpp"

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
  bool leaves_no_files = false;
};

struct ListCommand {
  TestCommand model;  // but for its exponent
  std::vector<NumberRange> ranges;
};

inline constexpr std::uint32_t max_workers = 256;

struct QueueCommand {
  [[nodiscard]] ServedFiles files() const { return {settings.work_file, with_numbered_files}; }

  [[nodiscard]] std::vector<fs::path> results_files() const {
    auto names = files().list();
    for (fs::path& name : names) name = settings.for_work_file(name).results_file;
    return names;
  }

  Settings settings;
  std::optional<std::size_t> workers;  // one for each GPU or numbered file if absent
  bool wait;
  bool with_numbered_files = false;
};

struct StatusCommand {
  enum class View { events, page, metrics };

  QueueCommand queue;
  View view = View::events;
  std::optional<fs::path> file{};  // in place of standard output; with `wait`, it is kept fresh
};

struct ControlCommand {
  Requests::Request request;
};

struct CleanCommand {
  QueueCommand queue;
};

struct VerifyCommand {
  fs::path file;
  std::optional<std::string> factors;  // what is valid depends on the proof's exponent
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
  bool is_prp;
};

struct TuneCommand {
  std::uint32_t from_k;
  std::uint32_t to_k;
  int passes;
};

struct Options {
  using Command = std::variant<PrintCommand, TestCommand, ListCommand, QueueCommand, StatusCommand,
                               ControlCommand, CleanCommand, VerifyCommand, MemoryTestCommand,
                               SelfTestCommand, BenchCommand, TuneCommand>;

  Command command;
  EngineRequest engine{};
  bool print_info = false;
  std::string notice{};
  HookCommands hooks{};
};

// Without the program's name. Throws UsageError, or FileError for the ini file. `ini` stands in for
// that file.
Options parse_options(std::vector<std::string> arguments, const Warn& warn,
                      const IniValues* ini = nullptr);

}  // namespace lehmer
