#include "app/arguments.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"
#include "engine/engine_kind.hpp"

namespace lehmer {
namespace {

// CUDALucas spells these with one dash, which CLI11 would read as a run of short flags.
constexpr std::array<std::string_view, 6> single_dash_flags{
    "-info", "-cufftbench", "-threadbench", "-memtest", "-polite", "-threads"};

bool has_single_dash(const std::string& word) {
  return std::ranges::count(single_dash_flags, word) != 0;
}

std::string for_cli11(const std::string& word) { return has_single_dash(word) ? "-" + word : word; }

UsageError unknown_option(const std::string& word) {
  return UsageError{fmt::format("unknown option {}; -h lists the options", in_quotes(word))};
}

// CLI11 would read a misspelt -foo as -f with the value oo.
void refuse_unknown_flag(const std::string& word) {
  const auto is_letter = [&](std::size_t i) {
    return std::isalpha(static_cast<unsigned char>(word[i])) != 0;
  };
  if (word.size() > 2 && word[0] == '-' && is_letter(1) && is_letter(2)) throw unknown_option(word);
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

// One heading of the help, and its flags.
class Group {
 public:
  Group(CLI::App& app, std::string name) : app_(app), name_(std::move(name)) {}

  CLI::Option* flag(const std::string& flag, const std::string& help) {
    return app_.add_flag(for_cli11(flag))->description(described(flag, help))->group(name_);
  }

  // `values` names them, with blanks between.
  CLI::Option* option(const std::string& flag, const std::string& values, const std::string& help) {
    // text_of refuses a repeated option, in plainer words than CLI11 does.
    CLI::Option* option = app_.add_option(for_cli11(flag), CLI::callback_t{}, described(flag, help))
                              ->take_all()
                              ->option_text(values)
                              ->group(name_);
    const auto count = static_cast<int>(std::ranges::count(values, ' ')) + 1;
    return count > 1 ? option->expected(count)->allow_extra_args(false) : option;
  }

 private:
  static std::string described(const std::string& flag, const std::string& help) {
    return has_single_dash(flag) ? fmt::format("Also {}. {}", flag, help) : help;
  }

  CLI::App& app_;
  std::string name_;
};

void declare_flags(CLI::App& app) {
  Group general(app, "Options");
  general.flag("-v,--version", "Print the version");
  general.option("-i", "FILE", "The ini file, which the flags override (CUDALucas.ini)");

  Group test(app, "The test");
  test.option("-c", "N", "Save a checkpoint every N iterations (100000)");
  test.option("-s", "FOLDER", "Also keep every checkpoint in FOLDER");
  test.option("-x", "N", "Report every N iterations (10000)");
  test.option("-e", "N", "Go back after a round-off above N hundredths (40)");
  test.flag("-k", "Take keys during the run; z shows the settings");
  test.flag("--paranoid", "Compute everything twice and compare, at half the speed");
  test.option("--shift", "N", "Start shifted by N bits (random)");
  test.option("--iters", "N", "Stop at iteration N, save, and print its res64");
  test.flag("--send", "Let AutoPrimeNet send the result of EXPONENT to GIMPS");

  Group prp(app, "PRP tests");
  prp.flag("--prp", "Test EXPONENT by PRP, with a proof, instead of Lucas-Lehmer");
  prp.option("--factors", "F1,F2", "With --prp: test the cofactor that these factors leave");
  prp.option("--proof-power", "N", "The proof's power, up to 15; 0 for no proof (by the exponent)");
  prp.option("--proof-disk", "GB", "Lower the power until a test's residues fit in this (20)");
  prp.option("--proof-dir", "FOLDER", "Keep the residues for the proof in FOLDER");

  Group queue(app, "The queue");
  queue.flag("--status", "Show the queue, its progress, and when it will be done");
  queue.flag("--wait", "When the queue is empty, wait for more work");
  queue.option("--workers", "N", "Run N tests at once (one for each GPU of -d)");
  queue.option("--worker", "N", "Use worktodo-N.txt and results-N.txt, for AutoPrimeNet --prpll");

  Group engine(app, "The engine");
  engine.option("--engine", "NAME", engine_choices() + " (auto: the fastest)");
  engine.option("-f", "LEN", "FFT length, such as 4096K (the fastest safe one)");
  engine.option("-d", "N", "GPU number (0); for the queue also a list, as in 0,2,3, or all");
  engine.option("--gpu-timeout", "SECONDS", "Take a GPU that is silent this long for hung (60)");
  engine.option("-polite", "N", "Wait for the GPU after every N iterations (0: off)");
  engine.option("-threads", "A B", "Accepted, and without effect");

  Group output(app, "Output");
  output.flag("--json", "Write standard output as JSON lines");
  output.flag("-info", "Describe the build and the GPUs, then carry on");

  Group instead(app, "Instead of a test");
  instead.option("--verify", "FILE", "Check a PRP proof");
  instead.option("-r", "[1]", "Self-test; -r 1 is the long one")->expected(0, 1);
  instead.option("-memtest", "BLOCKS PASSES", "Test BLOCKS times 25 MiB of the GPU's memory");
  instead.flag("--bench", "Time the EXPONENTs, or five typical ones");
  instead.flag("--compare", "With --bench: time every engine, the CPU too");
  instead.flag("--report", "With --bench: check residues, and print a table to post");
  instead.option("-cufftbench", "FROM TO PASSES", "Time and table the lengths in a range of K");
  instead.option("-threadbench", "FROM TO PASSES MODE", "The same as -cufftbench");
}

}  // namespace

std::string engine_choices() {
  std::string names = "auto";
  for (const EngineKind kind : gpu_engine_kinds) names.append("|").append(engine_name(kind));
  return names.append("|").append(engine_name(EngineKind::gmp));
}

Arguments::Arguments(std::vector<std::string> words)
    : app_(std::make_unique<CLI::App>(
          "Tests whether 2^EXPONENT - 1 is prime, by the Lucas-Lehmer or the PRP test on a GPU.",
          program_name)) {
  app_->get_formatter()->column_width(31);  // help2man needs two blanks before a description
  app_->set_help_flag("-h,--help", "Print this help");
  app_->add_option("EXPONENT", bare_words_,
                   fmt::format("A prime from 2 to {}, or a work file (worktodo.txt)", max_exponent))
      ->option_text(" ");
  declare_flags(*app_);
  app_->allow_extras();
  app_->footer(
      "A test resumes by itself from its checkpoint in the current folder, or from CUDALucas's or "
      "PRPLL's.\nCtrl-C saves and exits. The verdict is appended to results.txt.");

  for (std::string& word : words) {
    word = for_cli11(word);
    refuse_unknown_flag(word);
  }
  std::reverse(words.begin(), words.end());  // as CLI11 wants them
  try {
    app_->parse(words);
  } catch (const CLI::CallForHelp&) {
    wants_help_ = true;
    return;
  } catch (const CLI::ArgumentMismatch& error) {
    throw lack_of_values(*app_, error);
  } catch (const CLI::ParseError& error) {
    throw UsageError("the command line is not understood: " + in_quotes(error.what()));
  }
  if (app_->remaining_size() != 0) throw unknown_option(app_->remaining().front());
}

Arguments::~Arguments() = default;

std::string Arguments::help() const { return app_->help(); }

bool Arguments::given(const std::string& flag) const { return app_->count(for_cli11(flag)) != 0; }

const std::string& Arguments::text_of(const std::string& flag, std::size_t index) const {
  const CLI::Option* option = app_->get_option(for_cli11(flag));
  if (static_cast<int>(option->count()) > option->get_expected_max()) {
    throw UsageError(flag + " is given more than once");
  }
  const auto missing = [&] { return UsageError(flag + " needs " + option->get_option_text()); };
  if (index >= option->count()) throw missing();
  // CLI11 takes whatever follows as the value, even the next flag.
  const std::string& text = option->results()[index];
  if (text.size() > 1 && text[0] == '-' && std::isdigit(static_cast<unsigned char>(text[1])) == 0) {
    throw missing();
  }
  return text;
}

}  // namespace lehmer
