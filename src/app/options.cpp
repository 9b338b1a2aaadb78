#include "app/options.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <limits>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace lehmer {
namespace {

// CUDALucas spells these with one dash, which CLI11 would read as a run of short flags.
constexpr std::array<std::string_view, 2> single_dash_flags{"-info", "-cufftbench"};

constexpr std::array<Exponent, 5> default_bench_exponents{26'077'459, 57'885'161, 82'589'933,
                                                          136'279'841, 332'220'523};

constexpr std::uint32_t max_count = std::numeric_limits<std::int32_t>::max();

// Strictly decimal: CLI11 would take 010 for octal and 0x10 for hex.
std::uint32_t parse_count(std::string_view flag, std::string_view text, std::uint32_t least,
                          std::uint32_t most = max_count) {
  const auto value = parse_number<std::uint32_t>(text);
  if (!value || *value < least || *value > most) {
    throw UsageError(
        fmt::format("{} needs a whole number from {} to {}, not '{}'", flag, least, most, text));
  }
  return *value;
}

std::string engine_choices() {
  std::string names = "auto";
  for (const EngineKind kind : gpu_engine_kinds) names.append("|").append(engine_name(kind));
  return names.append("|").append(engine_name(EngineKind::gmp));
}

class Parser {
 public:
  Parser() {
    app_.get_formatter()->column_width(30);
    app_.set_help_flag("-h,--help", "Print this help");
    add_flag("Options", "-v,--version", "Print the version");
    app_.add_option("EXPONENT", exponents_, fmt::format("A prime from 2 to {}", max_exponent))
        ->option_text(" ");

    const std::string test = "The test";
    add_value(test, "-c", "N", "Save a checkpoint every N iterations (100000)");
    add_value(test, "-x", "N", "Report every N iterations (10000)");
    add_value(test, "--shift", "N", "Start shifted by N bits (random)");
    add_value(test, "--iters", "N", "Stop at iteration N, save, and print its res64");

    const std::string engine = "The engine";
    add_value(engine, "--engine", "NAME", engine_choices() + " (auto: the fastest)");
    add_value(engine, "-f", "LEN", "FFT length, such as 4096K (the fastest safe one)");
    add_value(engine, "-d", "N", "GPU number (0)");

    const std::string output = "Output";
    add_flag(output, "--json", "Write standard output as JSON lines");
    add_flag(output, "--info", "Also -info. Describe the build and the GPUs");

    const std::string instead = "Instead of a test";
    add_value(instead, "-r", "[1]", "Self-test; -r 1 is the long one")->expected(0, 1);
    add_flag(instead, "--bench", "Time the EXPONENTs, or five typical ones");
    add_flag(instead, "--compare", "With --bench: time every engine, the CPU too")
        ->needs("--bench");
    add_value(instead, "--cufftbench", "FROM TO PASSES",
              "Also -cufftbench. Time and table the lengths in a range of K")
        ->expected(3);

    app_.allow_extras();
    app_.footer(
        "A test resumes by itself from its checkpoint in the current folder. Ctrl-C saves and "
        "exits.\nThe verdict is appended to results.txt.");
  }

  Options parse(std::vector<std::string> arguments) {
    for (std::string& argument : arguments) {
      if (std::count(single_dash_flags.begin(), single_dash_flags.end(), argument) != 0) {
        argument.insert(0, "-");
      } else {
        refuse_unknown_flag(argument);
      }
    }
    std::reverse(arguments.begin(), arguments.end());  // as CLI11 wants them
    try {
      app_.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      return {PrintCommand{app_.help()}};
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    if (app_.remaining_size() != 0) throw unknown_option(app_.remaining().front());
    if (given("-v")) return {PrintCommand{fmt::format("{} {}", program_name, program_version)}};

    Options options{NoCommand{}, engine_request(), given("--info")};
    if (std::ranges::count(std::array{given("-r"), given("--bench"), given("--cufftbench")}, true) >
        1) {
      throw UsageError("give only one of -r, --bench and -cufftbench");
    }
    if (given("--compare") && !given("--bench")) throw UsageError("--compare needs --bench");
    if (given("-r")) {
      options.command = self_test_command();
    } else if (given("--cufftbench")) {
      options.command = tune_command(options.engine);
    } else if (given("--bench")) {
      options.command = bench_command(options.engine);
    } else if (!exponents_.empty() || !options.print_info) {
      options.command = test_command(options.engine);
    }
    return options;
  }

 private:
  static UsageError unknown_option(const std::string& argument) {
    return UsageError{fmt::format("unknown option '{}'; -h lists the options", argument)};
  }

  // CLI11 would read a misspelt -foo as -f with the value oo.
  static void refuse_unknown_flag(const std::string& argument) {
    const auto is_letter = [&](std::size_t i) {
      return std::isalpha(static_cast<unsigned char>(argument[i])) != 0;
    };
    if (argument.size() > 2 && argument[0] == '-' && is_letter(1) && is_letter(2)) {
      throw unknown_option(argument);
    }
  }

  CLI::Option* add_flag(const std::string& group, const std::string& flag,
                        const std::string& help) {
    return app_.add_flag(flag)->description(help)->group(group);
  }

  CLI::Option* add_value(const std::string& group, const std::string& flag,
                         const std::string& value_name, const std::string& help) {
    // text_of refuses a repeated option, in plainer words than CLI11 does.
    return app_.add_option(flag, CLI::callback_t{}, help)
        ->take_all()
        ->option_text(value_name)
        ->group(group);
  }

  [[nodiscard]] bool given(const std::string& flag) const { return app_.count(flag) != 0; }

  [[nodiscard]] const std::string& text_of(const std::string& flag, std::size_t index = 0) const {
    const CLI::Option* option = app_.get_option(flag);
    if (static_cast<int>(option->count()) > option->get_expected_max()) {
      throw UsageError(flag + " is given more than once");
    }
    if (index >= option->count()) throw UsageError(flag + " needs " + option->get_option_text());
    return option->results()[index];
  }

  [[nodiscard]] std::optional<std::uint32_t> count_of(const std::string& flag, std::uint32_t least,
                                                      std::uint32_t most = max_count) const {
    if (!given(flag)) return std::nullopt;
    return parse_count(flag, text_of(flag), least, most);
  }

  [[nodiscard]] EngineRequest engine_request() const {
    EngineRequest request;
    if (given("--engine") && text_of("--engine") != "auto") {
      request.kind = engine_named(text_of("--engine"));
      if (!request.kind) {
        throw UsageError(fmt::format("there is no engine '{}'; the choices are {}",
                                     text_of("--engine"), engine_choices()));
      }
    }
    if (given("-f")) request.fft_length = parse_fft_length(text_of("-f"));
    if (const auto device = count_of("-d", 0)) request.device = static_cast<int>(*device);
    return request;
  }

  [[nodiscard]] TestCommand test_command(const EngineRequest& request) const {
    if (exponents_.empty()) throw UsageError("give an exponent, as in: lehmer 86243 (-h for help)");
    const Exponent exponent = parse_exponent(exponents_.front());
    if (exponents_.size() > 1) {
      throw UsageError(fmt::format("give one exponent; '{}' is a second", exponents_[1]));
    }
    check_request(request, exponent);
    LlSettings settings;
    settings.checkpoint_interval = count_of("-c", 1).value_or(settings.checkpoint_interval);
    settings.report_interval = count_of("-x", 1).value_or(settings.report_interval);
    settings.stop_iteration = count_of("--iters", 1).value_or(settings.stop_iteration);
    return {exponent, count_of("--shift", 0, exponent - 1), settings};
  }

  void refuse_exponent_and_length(std::string_view flag) const {
    if (!exponents_.empty() || given("-f")) {
      throw UsageError(fmt::format("{} chooses its own exponents and lengths", flag));
    }
  }

  [[nodiscard]] SelfTestCommand self_test_command() const {
    refuse_exponent_and_length("-r");
    const bool is_long = !text_of("-r").empty() && count_of("-r", 0) != 0U;
    return {is_long ? SelfTestCommand::Set::long_list : SelfTestCommand::Set::short_list};
  }

  [[nodiscard]] TuneCommand tune_command(const EngineRequest& request) const {
    refuse_exponent_and_length("-cufftbench");
    if (request.kind == EngineKind::gmp) throw UsageError("the gmp engine has no lengths to time");
    const auto value = [&](std::size_t i) -> const std::string& {
      return text_of("--cufftbench", i);
    };
    const auto from = parse_count("-cufftbench FROM", value(0), 1);
    return {from, parse_count("-cufftbench TO", value(1), from),
            static_cast<int>(parse_count("-cufftbench PASSES", value(2), 1, 1000))};
  }

  [[nodiscard]] BenchCommand bench_command(const EngineRequest& request) const {
    BenchCommand bench{
        {}, given("--compare") ? BenchCommand::Engines::all : BenchCommand::Engines::chosen};
    if (given("--compare") && request.kind) throw UsageError("--compare takes no --engine");
    for (const auto& text : exponents_) bench.exponents.push_back(parse_exponent(text));
    if (bench.exponents.empty()) {
      bench.exponents.assign(default_bench_exponents.begin(), default_bench_exponents.end());
    }
    for (const Exponent exponent : bench.exponents) check_request(request, exponent);
    return bench;
  }

  CLI::App app_{"Tests whether 2^EXPONENT - 1 is prime, by the Lucas-Lehmer test on a GPU.",
                program_name};
  std::vector<std::string> exponents_;
};

}  // namespace

Options parse_options(std::vector<std::string> arguments) {
  return Parser().parse(std::move(arguments));
}

}  // namespace lehmer
