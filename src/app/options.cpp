#include "app/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "app/arguments.hpp"
#include "app/ini_file.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "base/version.hpp"

namespace lehmer {
namespace {

constexpr std::array<Exponent, 5> default_bench_exponents{26'077'459, 57'885'161, 82'589'933,
                                                          136'279'841, 332'220'523};

constexpr std::uint32_t max_workers = 256;

// As in CUDALucas, any other bare word names the work file.
bool is_meant_as_exponent(const std::string& word) {
  return word.empty() || word.find_first_of("-0123456789") == 0;
}

class Interpreter {
 public:
  Interpreter(const Arguments& arguments, const Warn& warn)
      : arguments_(arguments), words_(arguments.bare_words()), settings_(from_ini_file(warn)) {
    apply_flags();
  }

  [[nodiscard]] Options options() const {
    const std::array modes{"-r",       "--bench",  "-cufftbench", "-threadbench",
                           "-memtest", "--status", "--verify"};
    const auto given_modes =
        std::ranges::count_if(modes, [&](const char* flag) { return given(flag); });
    const bool has_mode = given_modes != 0;
    if (given_modes > 1) {
      throw UsageError(fmt::format("give only one of {}", fmt::join(modes, ", ")));
    }
    if (!given("--bench")) refuse({"--compare", "--report"}, "needs --bench");

    Options options{PrintCommand{}, engine_request(), settings_.print_info};
    if (given("--status")) {
      options.command = StatusCommand{queue_command()};
      options.print_info = given("-info");
      return options;
    }
    if (!has_mode && (words_.empty() || !is_meant_as_exponent(words_.front()))) {
      options.command = queue_command();
      return options;
    }

    refuse({"--wait", "--workers", "--worker"}, "is for the work file only");
    options.engine.device = single_device();
    if (given("-f")) options.engine.fft_length = settings_.fft_length;
    if (!has_mode) {
      options.command = test_command(options.engine);
      return options;
    }
    refuse({"--prp", "--factors", "--send"}, "is for the test of an exponent");
    if (given("-threads")) options.notice = "No effect on any engine: -threads.";
    if (given("--shift") || given("--iters")) {
      options.notice = "--shift and --iters have no effect here: they are for a test.";
    }
    if (given("-r")) {
      options.command = self_test_command();
    } else if (given("--verify")) {
      if (!words_.empty()) throw UsageError("--verify takes one file, and no exponent");
      options.command = VerifyCommand{path_from(text_of("--verify"))};
    } else if (given("-memtest")) {
      options.command = memory_test_command(options.engine);
    } else if (given("--bench")) {
      options.command = bench_command(options.engine);
    } else if (given("-cufftbench")) {
      options.command = tune_command("-cufftbench", options.engine);
    } else {
      options.command = tune_command("-threadbench", options.engine);
      options.notice = "The engines have no block sizes to tune, so this times the lengths alone.";
    }
    return options;
  }

 private:
  [[nodiscard]] bool given(const std::string& flag) const { return arguments_.given(flag); }

  [[nodiscard]] const std::string& text_of(const std::string& flag, std::size_t index = 0) const {
    return arguments_.text_of(flag, index);
  }

  [[nodiscard]] std::optional<std::uint32_t> count_of(const std::string& flag, std::uint32_t least,
                                                      std::uint32_t most = max_count) const {
    if (!given(flag)) return std::nullopt;
    return parse_count(flag, text_of(flag), least, most);
  }

  void refuse(std::initializer_list<const char*> flags, std::string_view cause) const {
    for (const char* flag : flags) {
      if (given(flag)) throw UsageError(fmt::format("{} {}", flag, cause));
    }
  }

  [[nodiscard]] Settings from_ini_file(const Warn& warn) const {
    Settings defaults;
    if (given("-i")) defaults.ini_file = path_from(text_of("-i"));
    if (exists(defaults.ini_file)) return read_ini_file(defaults.ini_file, warn);
    if (given("-i")) warn("there is no " + defaults.ini_file.string() + ", so the defaults apply");
    return defaults;
  }

  void apply_flags() {
    TestSettings& test = settings_.test;
    test.checkpoint_interval = count_of("-c", 1).value_or(test.checkpoint_interval);
    test.report_interval = count_of("-x", 1).value_or(test.report_interval);
    test.stop_iteration = count_of("--iters", 1).value_or(test.stop_iteration);
    test.paranoid = test.paranoid || given("--paranoid");
    settings_.print_info = settings_.print_info || given("-info");
    settings_.keys = settings_.keys || given("-k");
    ProofWishes& proof = settings_.proof;
    if (given("--proof-power")) proof.power = count_of("--proof-power", 0, max_proof_power);
    if (given("--proof-disk"))
      proof.disk_gb = parse_gigabytes("--proof-disk", text_of("--proof-disk"));
    if (given("--proof-dir")) proof.folder = path_from(text_of("--proof-dir"));
    if (proof.folder && proof.folder->empty()) proof.folder = ".";
    if (given("-d")) settings_.devices = Devices::parse("-d", text_of("-d"));
    if (given("-f")) settings_.set_fft_length(text_of("-f"));
    if (given("-s")) {
      settings_.keep_checkpoints = true;
      settings_.keep_folder = path_from(text_of("-s"));
    }
    if (const auto limit = count_of("-e", 0)) {
      settings_.set_error_limit(*limit);
      settings_.gpu_only.emplace_back("-e");
    }
    if (const auto interval = count_of("-polite", 0)) {
      settings_.polite = *interval != 0;
      if (settings_.polite) settings_.polite_interval = *interval;
      if (settings_.polite) settings_.gpu_only.emplace_back("-polite");
    }
    if (given("-threads")) {
      for (const std::size_t i : {0U, 1U}) parse_count("-threads", text_of("-threads", i), 0);
      settings_.meaningless.emplace_back("-threads");
    }
  }

  [[nodiscard]] EngineRequest engine_request() const {
    EngineRequest request;
    if (const auto seconds = count_of("--gpu-timeout", 1)) request.timeout_seconds = *seconds;
    if (given("--engine") && text_of("--engine") != "auto") {
      request.kind = engine_named(text_of("--engine"));
      if (!request.kind) {
        throw UsageError(fmt::format("there is no engine {}; the choices are {}",
                                     in_quotes(text_of("--engine")), engine_choices()));
      }
    }
    return request;
  }

  // Of several in the ini file, which are there for the queue, the first.
  [[nodiscard]] std::optional<int> single_device() const {
    const Devices& devices = settings_.devices;
    if (given("-d") && devices.listed.size() != 1) {
      throw UsageError("only the work file runs on several GPUs; give -d one number");
    }
    if (devices.all) return 0;
    return devices.listed.empty() ? std::nullopt : std::optional(devices.listed.front());
  }

  void refuse_second_word() const {
    if (words_.size() > 1) {
      throw UsageError(
          fmt::format("give one exponent or one work file; {} is a second", in_quotes(words_[1])));
    }
  }

  [[nodiscard]] TestCommand test_command(const EngineRequest& request) const {
    const Exponent exponent = parse_exponent(words_.front());
    refuse_second_word();
    check_request(request, exponent);
    TestCommand command{
        {{exponent}}, count_of("--shift", 0, exponent - 1), settings_, given("--send")};
    command.settings.use_work_file(settings_.work_file);
    if (given("--prp")) {
      command.work.kind = TestKind::prp;
      check_kind(command.work);
      if (given("--factors")) command.work.factors = parse_factors(text_of("--factors"), exponent);
    } else {
      refuse({"--factors", "--proof-power", "--proof-disk", "--proof-dir"}, "needs --prp");
    }
    if (given("-f")) command.settings.fft_length.reset();  // it is in the request, as a demand
    return command;
  }

  [[nodiscard]] QueueCommand queue_command() const {
    refuse({"--shift", "--iters", "--prp", "--factors", "--send"}, "needs an exponent");
    refuse_second_word();
    QueueCommand queue{settings_, count_of("--workers", 1, max_workers), given("--wait")};
    auto file = words_.empty() ? settings_.work_file : path_from(words_.front());
    if (const auto number = count_of("--worker", 0)) {
      if (!words_.empty()) throw UsageError("--worker chooses its own work file");
      file = fmt::format("worktodo-{}.txt", *number);
      queue.settings.results_file = Settings{}.results_file;
    }
    if (!words_.empty() && !queue.wait && !exists(file)) {
      throw UsageError(
          fmt::format("there is no work file {}; an exponent is plain digits, without --status",
                      in_quotes(words_.front())));
    }
    queue.settings.use_work_file(std::move(file));
    return queue;
  }

  void refuse_exponent_and_length(std::string_view flag) const {
    if (!words_.empty() || given("-f")) {
      throw UsageError(fmt::format("{} chooses its own exponents and lengths", flag));
    }
  }

  [[nodiscard]] SelfTestCommand self_test_command() const {
    refuse_exponent_and_length("-r");
    const bool is_long = !text_of("-r").empty() && count_of("-r", 0) != 0U;
    return {is_long ? SelfTestCommand::Set::long_list : SelfTestCommand::Set::short_list};
  }

  [[nodiscard]] MemoryTestCommand memory_test_command(const EngineRequest& request) const {
    if (!words_.empty() || given("-f") || request.kind == EngineKind::gmp) {
      throw UsageError("-memtest tests a GPU, and takes no exponent or length");
    }
    constexpr std::uint32_t rounds_per_pass = 10'000;
    return {parse_count("-memtest BLOCKS", text_of("-memtest", 0), 1),
            rounds_per_pass * parse_count("-memtest PASSES", text_of("-memtest", 1), 1, 100'000)};
  }

  [[nodiscard]] TuneCommand tune_command(const std::string& flag,
                                         const EngineRequest& request) const {
    refuse_exponent_and_length(flag);
    if (request.kind == EngineKind::gmp) throw UsageError("the gmp engine has no lengths to time");
    // -threadbench takes a FROM of 0 to mean the one length TO.
    const bool is_threadbench = flag == "-threadbench";
    const auto from = parse_count(flag + " FROM", text_of(flag, 0), is_threadbench ? 0 : 1);
    const auto to = parse_count(flag + " TO", text_of(flag, 1), std::max(from, 1U));
    const auto passes = parse_count(flag + " PASSES", text_of(flag, 2), 1, 1000);
    if (is_threadbench) parse_count(flag + " MODE", text_of(flag, 3), 0);
    return {from == 0 ? to : from, to, static_cast<int>(passes)};
  }

  [[nodiscard]] BenchCommand bench_command(const EngineRequest& request) const {
    BenchCommand bench{
        {},
        given("--compare") ? BenchCommand::Engines::all : BenchCommand::Engines::chosen,
        given("--report")};
    if (given("--compare") && request.kind) throw UsageError("--compare takes no --engine");
    for (const auto& text : words_) bench.exponents.push_back(parse_exponent(text));
    if (bench.exponents.empty()) {
      bench.exponents.assign(default_bench_exponents.begin(), default_bench_exponents.end());
    }
    for (const Exponent exponent : bench.exponents) check_request(request, exponent);
    return bench;
  }

  const Arguments& arguments_;
  const std::vector<std::string>& words_;
  Settings settings_;
};

}  // namespace

Options parse_options(std::vector<std::string> arguments, const Warn& warn) {
  const Arguments parsed(std::move(arguments));
  if (parsed.wants_help()) return {PrintCommand{parsed.help()}};
  if (parsed.given("-v")) {
    return {PrintCommand{fmt::format("{} {}", program_name, program_version)}};
  }
  return Interpreter(parsed, warn).options();
}

}  // namespace lehmer
