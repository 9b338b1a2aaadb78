#include "app/options.hpp"

#include <fmt/ranges.h>

#include <array>

#include "app/arguments.hpp"
#include "base/files.hpp"
#include "base/user_text.hpp"
#include "kinds/ll/kind.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/prp/kind.hpp"

namespace lehmer {
namespace {

constexpr std::array<Exponent, 5> default_bench_exponents{26'077'459, 57'885'161, 82'589'933,
                                                          136'279'841, 332'220'523};

template <class... Flags>
void refuse(std::string_view cause, const Flags&... flags) {
  ((flags ? throw UsageError(fmt::format("{} {}", flags.name, cause)) : void()), ...);
}

// Whether one of them is given.
template <class... Flags>
bool one_of(const Flags&... flags) {
  const int count = (int{flags.has_value()} + ...);
  if (count <= 1) return count == 1;
  throw UsageError(fmt::format("give only one of {}", fmt::join(std::array{flags.name...}, ", ")));
}

void apply_flags(Arguments& a) {
  Settings& settings = a.settings;
  settings.test.stop_iteration = a.iterations.value_or(settings.test.stop_iteration);
  ProofWishes& proof = settings.proof;
  if (a.proof_power) proof.power = *a.proof_power;
  if (a.proof_disk_gb) proof.disk_gb = *a.proof_disk_gb;
  if (a.proof_folder) proof.folder = *a.proof_folder;
  if (proof.folder && proof.folder->empty()) proof.folder = ".";
  if (a.devices) settings.devices = *a.devices;
  if (a.fft_length) settings.set_fft_length(*a.fft_length);
  if (a.time_limit) settings.time_limit = *a.time_limit;
  if (a.threads) settings.meaningless.push_back(a.threads.name);
}

// Of several in the ini file, which are there for the queue, the first.
std::optional<int> single_device(const Arguments& a) {
  const Devices& devices = a.settings.devices;
  if (a.devices && devices.listed.size() != 1) {
    throw UsageError("only the work file runs on several GPUs; give -d one number");
  }
  if (devices.all) return 0;
  return devices.listed.empty() ? std::nullopt : std::optional(devices.listed.front());
}

// But for its exponent.
TestCommand test_model(const Arguments& a) {
  TestCommand command{{{0, a.pm1   ? &pm1_kind
                           : a.prp ? &prp_kind
                                   : &ll_kind}},
                      {},
                      a.settings,
                      a.send.has_value(),
                      a.no_files.has_value()};
  command.settings.use_work_file(a.settings.work_file);
  one_of(a.prp, a.pm1);
  if (!a.prp) refuse("needs --prp", a.proof_power, a.proof_disk_gb, a.proof_folder);
  if (!a.prp && !a.pm1) refuse("needs --prp or --pm1", a.factors);
  if (a.pm1) {
    refuse("is not for P-1", a.shift, a.iterations);
    command.work.terms = Pm1Request{{a.b1.value_or(0), a.b2.value_or(0)}}.terms();
  }
  if (a.no_files) {
    refuse("needs files", a.send, a.proof_power, a.proof_disk_gb, a.proof_folder);
    if (a.settings.keep_checkpoints || a.settings.pm1.keeps_stage_1) {
      throw UsageError("--no-files cannot keep checkpoints or a stage 1");
    }
  }
  if (a.fft_length) command.settings.fft_length.reset();  // it is in the request, as a demand
  return command;
}

Options::Command test_command(const Arguments& a) {
  TestCommand command = test_model(a);
  if (a.words.size() > 1 || stands_for_several(a.words.front())) {
    refuse("is for one exponent", a.shift, a.factors);
    return ListCommand{command, parse_ranges(a.words)};
  }
  const Exponent exponent = command.work.exponent = parse_exponent(bare_exponent(a.words.front()));
  check_request(a.engine, exponent);
  if (a.shift) command.shift = parse_count(a.shift.name, *a.shift, 0, exponent - 1);
  if (a.prp) check_base(exponent);
  if (a.factors) command.work.factors = parse_factors(*a.factors, exponent);
  return command;
}

QueueCommand queue_command(const Arguments& a) {
  refuse("needs an exponent", a.shift, a.iterations, a.prp, a.pm1, a.factors, a.send, a.no_files);
  if (a.words.size() > 1) {
    throw UsageError(fmt::format("give one work file; {} is a second", in_quotes(a.words[1])));
  }
  QueueCommand queue{a.settings, a.workers, a.wait.has_value(),
                     a.words.empty() && !a.worker && a.settings.work_file == Settings{}.work_file};
  auto file = a.words.empty() ? a.settings.work_file : path_from(a.words.front());
  if (a.worker) {
    if (!a.words.empty()) throw UsageError("--worker chooses its own work file");
    file = fmt::format("worktodo-{}.txt", *a.worker);
    queue.settings.results_file = Settings{}.results_file;
  }
  if (!a.words.empty() && !queue.wait && !exists(file)) {
    const bool is_flag = a.flag_names.contains(a.words.front());
    throw UsageError(fmt::format("there is no work file {}; {}", in_quotes(a.words.front()),
                                 is_flag    ? "did you mean --" + a.words.front() + "?"
                                 : a.status ? "--status takes no exponent"
                                            : "an exponent is typed as 9689, M9689 or 2^9689-1"));
  }
  queue.settings.use_work_file(std::move(file));
  return queue;
}

StatusCommand status_command(const Arguments& a) {
  using View = StatusCommand::View;
  const bool is_document = one_of(a.html, a.prometheus);
  if (is_document) refuse("is not for --html or --prometheus", a.json, a.info);
  if (!is_document) refuse("needs --html or --prometheus", a.output);
  return {queue_command(a),
          a.html         ? View::page
          : a.prometheus ? View::metrics
                         : View::events,
          a.output};
}

ControlCommand control_command(const Arguments& a) {
  using Request = Requests::Request;
  if (!a.words.empty() || a.worker) {
    throw UsageError("--pause, --resume and --finish are for all the tests of this folder");
  }
  return {a.pause ? Request::pause : a.resume ? Request::resume : Request::finish};
}

// Any number will do as a size, and so will 100M or 1e8.
Exponent exponent_near(const std::string& word) {
  const Bound size = parse_bound("--bench", bare_exponent(word), max_exponent);
  return size < 2 ? parse_exponent(word) : prime_at_most(static_cast<std::uint32_t>(size));
}

BenchCommand bench_command(const Arguments& a) {
  BenchCommand bench{{},
                     a.compare ? BenchCommand::Engines::all : BenchCommand::Engines::chosen,
                     a.report.has_value(),
                     a.prp.has_value()};
  if (a.engine.kind) refuse("takes no --engine", a.compare);
  for (const auto& text : a.words) bench.exponents.push_back(exponent_near(text));
  if (bench.exponents.empty()) {
    bench.exponents.assign(default_bench_exponents.begin(), default_bench_exponents.end());
  }
  for (const Exponent exponent : bench.exponents) check_request(a.engine, exponent);
  return bench;
}

// One that stands instead of a test.
Options::Command other_command(const Arguments& a) {
  if (a.bench) return bench_command(a);
  if (a.verify && !a.words.empty()) throw UsageError("--verify takes one file, and no exponent");
  if (a.verify) return VerifyCommand{*a.verify, a.factors};
  const bool has_size = !a.words.empty() || a.fft_length;
  if (has_size)
    refuse("chooses its own exponents and lengths", a.self_test, a.cufft_bench, a.thread_bench);
  if (a.self_test) return *a.self_test;
  const bool is_on_cpu = a.engine.kind == EngineKind::gmp;
  if (has_size || is_on_cpu) refuse("tests a GPU, and takes no exponent or length", a.memory_test);
  if (a.memory_test) return *a.memory_test;
  if (is_on_cpu) throw UsageError("the gmp engine has no lengths to time");
  return a.cufft_bench ? *a.cufft_bench : *a.thread_bench;
}

}  // namespace

Options parse_options(std::vector<std::string> arguments, const Warn& warn, const IniValues* ini) {
  Arguments a = read_arguments(std::move(arguments), warn, ini);
  if (a.print) return {*a.print};
  apply_flags(a);
  const bool has_mode = one_of(a.self_test, a.bench, a.cufft_bench, a.thread_bench, a.memory_test,
                               a.status, a.verify, a.pause, a.resume, a.finish, a.clean);
  if (!a.pm1) refuse("needs --pm1", a.b1, a.b2);
  if (!a.bench) refuse("needs --bench", a.compare, a.report);
  if (!a.status) refuse("needs --status", a.html, a.prometheus, a.output);
  // The flags of a run may stand beside --status, which then shows that run.
  if (has_mode && !a.status)
    refuse("is for tests and the queue", a.time_limit, a.on_result, a.on_error, a.no_files);
  if (a.status) return {status_command(a), a.engine, a.info.has_value()};
  if (a.pause || a.resume || a.finish) return {control_command(a)};
  if (a.clean) return {CleanCommand{queue_command(a)}};
  const bool print_info = a.settings.print_info || a.info;
  const HookCommands hooks{a.on_result.value_or(""), a.on_error.value_or("")};
  if (!has_mode && (a.words.empty() || !is_meant_as_exponent(a.words.front()))) {
    return {queue_command(a), a.engine, print_info, "", hooks};
  }

  refuse("is for the work file only", a.wait, a.workers, a.worker);
  a.engine.device = single_device(a);
  if (a.fft_length) a.engine.fft_length = a.settings.fft_length;
  if (!has_mode) return {test_command(a), a.engine, print_info, "", hooks};
  refuse("is for the test of an exponent", a.pm1, a.send);
  if (!a.bench) refuse("is for the test of an exponent", a.prp);
  if (!a.verify) refuse("is for the test of an exponent", a.factors);
  std::string notice;
  if (a.threads) notice = "No effect on any engine: -threads.";
  if (a.shift || a.iterations)
    notice = "--shift and --iters have no effect here: they are for a test.";
  if (a.thread_bench)
    notice = "The engines have no block sizes to tune, so this times the lengths alone.";
  return {other_command(a), a.engine, print_info, notice};
}

}  // namespace lehmer
