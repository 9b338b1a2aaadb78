// lehmer with several exponents.
#include <fmt/ranges.h>

#include <set>

#include "app/commands.hpp"
#include "app/run_display.hpp"
#include "app/run_services.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/prp/kind.hpp"
#include "queue/status.hpp"
#include "run/memory_run.hpp"

namespace lehmer {
namespace {

class ListRun {
 public:
  ListRun(const TestCommand& model, const EngineRequest& request, Console& console)
      : test_(model), request_(request), console_(console) {
    if (model.leaves_no_files) return;
    special_ = exponents_with_files(".");
    auto files = other_work_files(model.settings.work_file, ".");
    files.push_back(model.settings.work_file);
    for (const fs::path& file : files) {
      for (const Assignment& line : assignments_in(file).value_or(std::vector<Assignment>{})) {
        special_.insert(line.exponent);
      }
    }
  }

  void run(const std::vector<NumberRange>& ranges) {
    services_.listen_for_keys();
    try {
      for (const NumberRange& range : ranges) run_range(range);
    } catch (const std::exception&) {
      record_lines();
      throw;
    }
    record_lines();
    sum_up();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run_range(const NumberRange& range) {
    for (std::uint32_t number = range.first; number <= range.last && !is_cut_short_; ++number) {
      if (number < 2 || least_factor(number) != number) {
        passed_over_ += range.is_range ? 0 : 1;
      } else if (seen_.insert(number).second) {
        is_cut_short_ = platform::stop_requested() || services_.requests.is_finishing();
        if (!is_cut_short_) run_one(number);
      }
    }
    is_cut_short_ |= platform::stop_requested();
  }

  // What is wrong with one exponent, or its files, is no reason to leave out the rest.
  void run_one(Exponent exponent) {
    const auto skip = [&](const Error& cause) {
      console_.warn(fmt::format("skipping M{}: {}", exponent, cause.what()));
      if (!failure_) failure_ = std::current_exception();
    };
    test_.work.exponent = exponent;
    if (test_.work.kind == &prp_kind && exponent == 2) {
      return console_.notice("M2 is 3, which is prime, and which the base 3 cannot test.");
    }
    try {
      check_request(request_, exponent);
      const bool is_quick = is_small(exponent);
      if (!is_quick) record_lines();
      count(is_quick ? run_small() : run_one_test(test_, request_, services_, console_));
    } catch (const UsageError& cause) {
      skip(cause);
    } catch (const CheckpointError& cause) {
      skip(cause);
    }
  }

  // Saving such a test would take longer than running it.
  [[nodiscard]] bool is_small(Exponent exponent) {
    const Settings& settings = test_.settings;
    return exponent < EngineFactory::least_gpu_exponent && test_.work.kind != &pm1_kind &&
           request_.kind.value_or(EngineKind::gmp) == EngineKind::gmp && !request_.fft_length &&
           !special_.contains(exponent) && settings.proof.power.value_or(0) == 0 &&
           !settings.keep_checkpoints && settings.test.stop_iteration >= exponent &&
           (test_.leaves_no_files || !services_.requests.is_paused());
  }

  std::optional<Result> run_small() {
    const RunContext context = program_context(console_);
    TestPlan plan = services_.plan_for(test_.work, {EngineKind::gmp, {}, {}});
    plan.wished_length.reset();
    plan.audience = test_.report ? TestPlan::Audience::gimps : TestPlan::Audience::user;
    RunDisplay display(console_, services_.settings, test_.work, RunDisplay::Detail::verdict);
    auto result = MemoryRun(plan, context, display).run();
    if (!result) return result;
    if (test_.leaves_no_files) {
      display.recorded();
      return result;
    }
    if (!results_file_) results_file_ = Outboxes(plan, context).usual().results_file;
    if (test_.work.kind == &prp_kind && !test_.settings.proof.power) {
      console_.notice_once(
          fmt::format("Here exponents below {} get a proof only with --proof-power.",
                      EngineFactory::least_gpu_exponent));
    }
    lines_.push_back(result_json(*result, {}, std::time(nullptr)));
    events_.push_back(display.result_event());
    if (since_record_.seconds() >= 1) record_lines();
    return result;
  }

  void record_lines() {
    if (lines_.empty()) return;
    const auto text = fmt::format("{}", fmt::join(std::exchange(lines_, {}), "\n"));
    const FileLock lock(*results_file_, warn_on(console_), platform::stop_requested);
    append_result(*results_file_, text, Rights::no_more_than(test_.settings.work_file));
    for (Event& event : std::exchange(events_, {})) {
      console_.say({Message::Form::recorded, std::move(event)});
    }
    since_record_ = {};
  }

  void count(const std::optional<Result>& result) {
    if (!result || result->is_for_nobody) return;
    ++tested_;
    if (result->is_prime() || result->status == "F") found_.push_back(result->spec.exponent);
  }

  void sum_up() {
    const Kind* kind = test_.work.kind;
    const char* what = kind == &pm1_kind   ? "with a factor"
                       : kind == &prp_kind ? "probably prime"
                                           : "prime";
    auto text = fmt::format("{} tested in {}, {} {}", tested_,
                            duration_text(since_start_.seconds()), found_.size(), what);
    text += found_.empty() ? "." : fmt::format(": M{}.", fmt::join(found_, ", M"));
    if (passed_over_ != 0) {
      text += fmt::format(" {} passed over: if n is not prime, nor is 2^n - 1.", passed_over_);
    }
    if (results_file_) text += fmt::format(" The results are in {}.", results_file_->string());
    if (is_cut_short_) text += " Stopped before the end of the list.";
    console_.report({"summary",
                     text,
                     {{"tested", tested_},
                      {"found", std::ssize(found_)},
                      {"exponents", fmt::format("{}", fmt::join(found_, ","))},
                      {"passed-over", passed_over_},
                      {"complete", !is_cut_short_ && !failure_},
                      {"seconds", since_start_.seconds()}}});
  }

  TestCommand test_;
  const EngineRequest& request_;
  Console& console_;
  RunServices services_{test_.settings, console_, scope_of(test_)};
  std::set<Exponent> special_;  // they have files, or a work line
  std::set<Exponent> seen_;

  // Those that are not on the disk yet.
  std::optional<fs::path> results_file_;
  std::vector<std::string> lines_;
  std::vector<Event> events_;
  Stopwatch since_record_;

  Stopwatch since_start_;
  std::int64_t tested_ = 0;
  std::int64_t passed_over_ = 0;
  std::vector<Exponent> found_;
  bool is_cut_short_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_command(const ListCommand& command, const EngineRequest& request, Console& console) {
  make_factory(request, console);  // a missing GPU is refused before any file is made
  ListRun(command.model, request, console).run(command.ranges);
}

}  // namespace lehmer
