#include "app/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

#include "app/settings.hpp"
#include "base/files.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"

namespace lehmer {
namespace {

// CUDALucas spells these with one dash, which CLI11 would read as a run of short flags.
constexpr std::array<std::string_view, 6> single_dash_flags{
    "-info", "-cufftbench", "-threadbench", "-memtest", "-polite", "-threads"};

bool has_single_dash(const std::string& word) {
  return std::ranges::count(single_dash_flags, word) != 0;
}

std::string for_cli11(const std::string& word) { return has_single_dash(word) ? "-" + word : word; }

// The insertions, deletions, changes and swaps that lead from one to the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector steps(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      auto& here = steps[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      here = std::min({steps[i - 1][j] + 1, steps[i][j - 1] + 1,
                       steps[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        here = std::min(here, steps[i - 2][j - 2] + 1);
      }
    }
  }
  return steps.back().back();
}

UsageError unknown_option(const CLI::App& app, const std::string& word) {
  constexpr std::size_t longest_name = 40;
  auto typed = lower_case(word.substr(0, std::min(word.find('='), longest_name)));
  typed.erase(0, typed.find_first_not_of('-'));
  std::size_t to_beat = std::min<std::size_t>(typed.size() / 3, 3) + 1;
  std::string advice = "-h lists the options";
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) {
      const bool is_cut_short = typed.size() >= 3 && typed != name && name.starts_with(typed);
      const auto distance = is_cut_short ? 1 : edit_distance(typed, name);
      if (distance >= to_beat) continue;
      to_beat = distance;
      advice = fmt::format("did you mean {}{}?", has_single_dash("-" + name) ? "-" : "--", name);
    }
  }
  return UsageError{fmt::format("unknown option {}; {}", in_quotes(word), advice)};
}

// CLI11 would read a misspelt -foo as -f with the value oo.
void refuse_unknown_flag(const CLI::App& app, const std::string& word) {
  const auto is_letter = [&](std::size_t i) {
    return std::isalpha(static_cast<unsigned char>(word[i])) != 0;
  };
  if (word.size() > 2 && word[0] == '-' && is_letter(1) && is_letter(2)) {
    throw unknown_option(app, word);
  }
}

// CLI11's message starts with the flag's name and a colon.
UsageError lack_of_values(const CLI::App& app, const CLI::ArgumentMismatch& error) {
  const std::string text = error.what();
  const auto name = text.substr(0, text.find(':'));
  const CLI::Option* option = app.get_option_no_throw(name);
  if (option == nullptr) return UsageError{text};
  return UsageError{fmt::format("{} needs {} after it; -h lists the options",
                                has_single_dash(name.substr(1)) ? name.substr(1) : name,
                                option->get_option_text())};
}

// The words after a flag, read as whatever it needs.
struct FlagWords {
  [[nodiscard]] const std::string& text(std::size_t index = 0) const {
    if (static_cast<int>(option->count()) > option->get_expected_max()) {
      throw UsageError(flag + " is given more than once");  // in plainer words than CLI11's
    }
    const auto& words = option->results();
    // CLI11 takes whatever follows as the value, even the next flag.
    if (index >= words.size() ||
        (words[index].starts_with('-') && words[index].find_first_not_of("0123456789", 1) == 1)) {
      throw UsageError(flag + " needs " + option->get_option_text());
    }
    return words[index];
  }

  // `part` is the word's name in a message, after a blank.
  [[nodiscard]] std::uint32_t count(std::size_t index, const std::string& part, std::uint32_t least,
                                    std::uint32_t most = max_count) const {
    return parse_count(flag + part, text(index), least, most);
  }

  std::string flag;
  const CLI::Option* option;
};

bool is_given(const FlagWords& /*words*/) { return true; }
std::string as_text(const FlagWords& words) { return words.text(); }
fs::path as_path(const FlagWords& words) { return path_from(words.text()); }

auto as_count(std::uint32_t least, std::uint32_t most = max_count) {
  return [=](const FlagWords& words) { return words.count(0, "", least, most); };
}

std::string engine_choices() {
  std::string names = "auto";
  for (const EngineKind kind : gpu_engine_kinds) names.append("|").append(engine_name(kind));
  return names.append("|").append(engine_name(EngineKind::gmp));
}

std::optional<EngineKind> as_engine(const FlagWords& words) {
  const auto kind = engine_named(words.text());
  if (kind || words.text() == "auto") return kind;
  throw UsageError(fmt::format("there is no engine {}; the choices are {}", in_quotes(words.text()),
                               engine_choices()));
}

SelfTestCommand as_self_test(const FlagWords& words) {
  const bool is_long = !words.text().empty() && words.count(0, "", 0) != 0;
  return {is_long ? SelfTestCommand::Set::long_list : SelfTestCommand::Set::short_list};
}

MemoryTestCommand as_memory_test(const FlagWords& words) {
  constexpr std::uint32_t rounds_per_pass = 10'000;
  return {words.count(0, " BLOCKS", 1), rounds_per_pass * words.count(1, " PASSES", 1, 100'000)};
}

// With a MODE, a FROM of 0 means the one length TO.
TuneCommand as_tuning(const FlagWords& words) {
  const bool has_mode = words.option->get_expected_max() == 4;
  const auto from = words.count(0, " FROM", has_mode ? 0 : 1);
  const auto to = words.count(1, " TO", std::max(from, 1U));
  const auto passes = words.count(2, " PASSES", 1, 1000);
  if (has_mode) static_cast<void>(words.count(3, " MODE", 0));
  return {from == 0 ? to : from, to, static_cast<int>(passes)};
}

// Nothing is read while CLI11 parses: -h goes before a bad value, and the ini file before a flag.
using Readings = std::vector<std::function<void()>>;

// One heading of the help, and its flags.
struct Group {
  // `values` names the words that follow the flag, with blanks between.
  CLI::Option* on(const std::string& flag, const std::string& values, std::string help,
                  const std::function<void(const FlagWords&)>& read) {
    if (has_single_dash(flag)) help = fmt::format("Also {}. {}", flag, help);
    CLI::Option* option =
        values.empty()
            ? app.add_flag(for_cli11(flag))
            : app.add_option(for_cli11(flag), CLI::callback_t{})->take_all()->option_text(values);
    if (const auto count = static_cast<int>(std::ranges::count(values, ' ')) + 1; count > 1) {
      option->expected(count)->allow_extra_args(false);
    }
    readings.emplace_back([=] {
      if (option->count() != 0) read({flag, option});
    });
    return option->description(help)->group(name);
  }

  template <class Field, class Read>
  CLI::Option* bind(const std::string& flag, const std::string& values, Field& field, Read read,
                    const std::string& help) {
    if constexpr (requires { field.name; }) field.name = flag;
    return on(flag, values, help, [&field, read](const FlagWords& words) { field = read(words); });
  }

  CLI::App& app;
  Readings& readings;
  std::string name;
};

void declare_flags(CLI::App& app, Readings& readings, Arguments& a) {
  Settings& s = a.settings;
  Group test{app, readings, "The test"};
  test.bind("-c", "N", s.test.checkpoint_interval, as_count(1),
            "Save a checkpoint every N iterations (every 10 minutes)");
  test.on("-s", "FOLDER", "Also keep every checkpoint in FOLDER", [&s](const FlagWords& words) {
    s.keep_checkpoints = true;
    s.keep_folder = as_path(words);
  });
  test.bind("-x", "N", s.test.report_interval, as_count(1), "Report every N iterations (10000)");
  test.on("-e", "N", "Go back after a round-off above N hundredths (40)", [&s](const auto& words) {
    s.set_error_limit(words.count(0, "", 0));
    s.gpu_only.push_back(words.flag);
  });
  test.bind("-k", "", s.keys, is_given, "Take keys during the run; ? lists them");
  test.bind("--paranoid", "", s.test.paranoid, is_given,
            "Compute everything twice and compare, at half the speed");
  test.bind("--shift", "N", a.shift, as_text, "Start shifted by N bits (random)");
  test.bind("--iters", "N", a.iterations, as_count(1),
            "Stop at iteration N, save, and print its res64");
  test.bind("--send", "", a.send, is_given,
            "Let AutoPrimeNet send the result of EXPONENT to GIMPS");
  test.bind("--no-files", "", a.no_files, is_given, "Write no file: no checkpoint, log or result");
  const auto as_name = [](const auto& words) { return parse_name(words.flag, words.text()); };
  test.bind("--user", "USER", s.author.user, as_name, "Put this user's name into the results");
  test.bind("--computer", "HOST", s.author.computer, as_name, "And this computer's");

  Group prp{app, readings, "PRP tests"};
  const auto as_gb = [](const auto& words) { return parse_gigabytes(words.flag, words.text()); };
  prp.bind("--prp", "", a.prp, is_given,
           "Test EXPONENT by PRP, with a proof, instead of Lucas-Lehmer");
  prp.bind("--factors", "F1,F2", a.factors, as_text,
           "With --prp, --pm1 or --verify: the cofactor that they leave");
  prp.bind("--proof-power", "N", a.proof_power, as_count(0, max_proof_power),
           "The proof's power, up to 15; 0 for no proof (by the exponent)");
  prp.bind("--proof-disk", "GB", a.proof_disk_gb, as_gb,
           "Lower the power until a test's residues fit in this (20)");
  prp.bind("--proof-dir", "FOLDER", a.proof_folder, as_path,
           "Keep the residues for the proof in FOLDER");

  Group pm1{app, readings, "P-1 factoring"};
  const auto as_bound = [](Bound most) {
    return [most](const FlagWords& words) {
      const Bound bound = parse_bound(words.flag, words.text(), most);
      return bound != 0 ? bound : throw UsageError(words.flag + " cannot be 0");
    };
  };
  pm1.bind("--pm1", "", a.pm1, is_given, "Look for a factor by P-1, instead of testing");
  pm1.bind("--b1", "N", a.b1, as_bound(Bounds::most_b1),
           "The bound of stage 1 (the one that pays best)");
  pm1.bind("--b2", "N", a.b2, as_bound(Bounds::most_b2),
           "The bound of stage 2; B1 or less for none (likewise)");
  pm1.bind("--memory", "GB", s.pm1.memory_gb, as_gb,
           "The most that stage 2 takes (most of what is free)");
  pm1.bind("--keep-stage1", "", s.pm1.keeps_stage_1, is_given,
           "Keep stage 1, to go on to larger bounds later");

  Group queue{app, readings, "The queue"};
  queue.bind("--wait", "", a.wait, is_given, "When the queue is empty, wait for more work");
  queue.bind("--workers", "N", a.workers, as_count(1, max_workers),
             "Run N tests at once (one for each GPU of -d)");
  queue.bind("--worker", "N", a.worker, as_count(0),
             "Serve only AutoPrimeNet's worktodo-N.txt (all of them)");

  Group watch{app, readings, "Watching and steering a run"};
  const auto as_time = [](const auto& words) { return parse_duration(words.flag, words.text()); };
  watch.bind("--status", "", a.status, is_given, "Show the queue, the cards and the last results");
  watch.bind("--html", "", a.html, is_given, "With --status: as a web page, with plots");
  watch.bind("--prometheus", "", a.prometheus, is_given, "With --status: as metrics");
  watch.bind("--output", "FILE", a.output, as_path,
             "Write either to FILE; with --wait, keep it fresh");
  watch.bind("--pause", "", a.pause, is_given, "Make this folder's tests save and wait");
  watch.bind("--resume", "", a.resume, is_given, "Take back --pause and --finish");
  watch.bind("--finish", "", a.finish, is_given, "Make its runs finish their tests and exit");
  watch.bind("--clean", "", a.clean, is_given, "Delete the proof residues that nothing needs");
  watch.bind("--time-limit", "TIME", a.time_limit, as_time, "Save and exit after 45m, 12h or so");
  watch.bind("--on-result", "COMMAND", a.on_result, as_text,
             "Run it for each result, with JSON as its input");
  watch.bind("--on-error", "COMMAND", a.on_error, as_text, "The same for each error and warning");

  Group engine{app, readings, "The engine"};
  const auto as_devices = [](const auto& words) { return Devices::parse("-d", words.text()); };
  const auto as_two_counts = [](const auto& words) {
    return words.count(0, "", 0) + words.count(1, "", 0);
  };
  engine.bind("--engine", "NAME", a.engine.kind, as_engine,
              engine_choices() + " (auto: the fastest)");
  engine.bind("-f", "LEN", a.fft_length, as_text,
              "FFT length, such as 4096K (the fastest safe one)");
  engine.bind("-d", "N", a.devices, as_devices,
              "GPU number (0); for the queue also a list, as in 0,2,3, or all");
  engine.bind("--gpu-timeout", "SECONDS", a.engine.timeout_seconds, as_count(1),
              "Take a GPU that is silent this long for hung (60)");
  engine.on("-polite", "N", "Wait for the GPU after every N iterations (0: off)",
            [&s](auto& words) {
              const std::uint32_t interval = words.count(0, "", 0);
              s.polite = interval != 0;
              if (s.polite) s.polite_interval = interval;
              if (s.polite) s.gpu_only.push_back(words.flag);
            });
  engine.bind("-threads", "A B", a.threads, as_two_counts, "Accepted, and without effect");

  Group output{app, readings, "Output"};
  output.bind("--json", "", a.json, is_given, "Write standard output as JSON lines");
  output.bind("-info", "", a.info, is_given, "Describe the build and the GPUs, then carry on");

  Group instead{app, readings, "Instead of a test"};
  instead.bind("--verify", "FILE", a.verify, as_path, "Check a PRP proof");
  instead.bind("-r", "[1]", a.self_test, as_self_test, "Self-test; -r 1 is the long one")
      ->expected(0, 1);
  instead.bind("-memtest", "BLOCKS PASSES", a.memory_test, as_memory_test,
               "Test BLOCKS times 25 MiB of the GPU's memory");
  instead.bind("--bench", "", a.bench, is_given,
               "Time the EXPONENTs, or five typical ones; takes --prp");
  instead.bind("--compare", "", a.compare, is_given,
               "With --bench: time every engine, the CPU too");
  instead.bind("--report", "", a.report, is_given,
               "With --bench: check residues, and print a table to post");
  instead.bind("-cufftbench", "FROM TO PASSES", a.cufft_bench, as_tuning,
               "Time and table the lengths in a range of K");
  instead.bind("-threadbench", "FROM TO PASSES MODE", a.thread_bench, as_tuning,
               "The same as -cufftbench");
}

}  // namespace

Arguments read_arguments(std::vector<std::string> words, const Warn& warn,
                         const IniValues* ini_values) {
  Arguments arguments;
  CLI::App app(
      "Tests whether 2^EXPONENT - 1 is prime, by the Lucas-Lehmer or the PRP test on a GPU.",
      program_name);
  app.get_formatter()->column_width(31);  // help2man needs two blanks before a description
  app.set_help_flag("-h,--help", "Print this help");
  app.add_option("EXPONENT", arguments.words,
                 fmt::format("Primes up to {}, as in 9689, M9689, 2^9689-1 or 2..3000; - for a "
                             "list on standard input; or a work file (worktodo.txt)",
                             max_exponent))
      ->option_text(" ");
  Readings readings;
  Group general{app, readings, "Options"};
  const CLI::Option* version = general.on("-v,--version", "", "Print the version", is_given);
  auto& ini_file = arguments.settings.ini_file;
  const CLI::Option* ini = general.bind("-i", "FILE", ini_file, as_path,
                                        "The ini file, which the flags override (CUDALucas.ini)");
  readings.emplace_back([&] {
    if (ini_values != nullptr) {
      arguments.settings = settings_from(*ini_values, ini_file);
    } else if (exists(ini_file)) {
      arguments.settings = read_ini_file(ini_file, warn);
    } else if (ini->count() != 0) {
      warn("there is no " + ini_file.string() + ", so the defaults apply");
    }
  });
  declare_flags(app, readings, arguments);
  for (const CLI::Option* option : app.get_options()) {
    arguments.flag_names.insert(option->get_lnames().begin(), option->get_lnames().end());
  }
  app.allow_extras();
  app.allow_windows_style_options(false);  // /gimps/worktodo.txt is a file
  app.footer(
      "A test resumes by itself from its checkpoint in the current folder, or from CUDALucas's or "
      "PRPLL's.\nCtrl-C saves and exits. The verdict is appended to results.txt.");

  for (std::string& word : words) {
    word = for_cli11(word);
    refuse_unknown_flag(app, word);
  }
  std::reverse(words.begin(), words.end());  // as CLI11 wants them
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    arguments.print = {app.help()};
  } catch (const CLI::ArgumentMismatch& error) {
    throw lack_of_values(app, error);
  } catch (const CLI::ParseError& error) {
    throw UsageError("the command line is not understood: " + in_quotes(error.what()));
  }
  if (arguments.print) return arguments;
  if (app.remaining_size() != 0) throw unknown_option(app, app.remaining().front());
  if (version->count() != 0) {
    arguments.print = {fmt::format("{} {}", program_name, program_version)};
  } else {
    for (const auto& read : readings) read();
  }
  return arguments;
}

}  // namespace lehmer
