#include "app/test_run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "app/engines.hpp"
#include "app/result_recorder.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "drivers/verdict.hpp"
#include "engine/cudalucas_lengths.hpp"
#include "platform/platform.hpp"
#include "work/prpll_files.hpp"

namespace lehmer {
namespace {

std::unique_ptr<Task> make_task(const Assignment& work, const Settings& settings,
                                Console& console) {
  if (work.kind == TestKind::ll) return make_ll_task(work.exponent, console);
  return work.kind == TestKind::prp ? make_prp_task(work, settings, console) : make_cert_task(work);
}

}  // namespace

TestRun::TestRun(TestPlan plan, const LiveSettings& settings, Console& console)
    : plan_(std::move(plan)),
      exponent_(plan_.work.exponent),
      live_settings_(settings),
      settings_version_(settings.version()),
      settings_(settings.get()),
      console_(console),
      warn_(warn_on(console)),
      display_(console, settings_, plan_.work),
      task_(make_task(plan_.work, settings_, console)),
      checkpoints_(".", exponent_, plan_.work.kind),
      writer_([this](const TestState& state) { write_files(state); }, warn_),
      verified_writer_(
          [this](const TestState& state) {
            task_->before_checkpoint();
            checkpoints_.save_verified(state);
          },
          warn_) {
  if (auto own = checkpoints_.load(warn_)) {
    state_ = std::make_shared<const TestState>(std::move(*own));
  }
}

// The furthest state wins, since the user may have gone back to the other program for a while.
void TestRun::take_over() {
  if (state_ && !task_->owns(*state_)) {
    console_.notice(fmt::format("{} is of an earlier assignment, and gives way to this one.",
                                checkpoints_.newest_file().string()));
    remove_files();
  }
  const auto own = state_;
  auto peer = task_->search_peers(own ? own->iteration : 0, workbench());
  if (!own && !peer.state && !peer.faults.empty()) throw none_is_sound(peer.faults);
  for (const auto& fault : peer.faults) warn_("passing over " + fault);
  if (peer.state && (!own || peer.state->iteration > own->iteration)) {
    if (own) {
      peer.state->errors = own->errors;
      peer.state->min_fft_length = own->min_fft_length;
    }
    state_ = std::make_shared<const TestState>(std::move(*peer.state));
    imported_from_ = peer.file;
  }
  resumed_ = state_ != nullptr;
}

std::optional<RecordedResult> TestRun::earlier_result() const {
  if (!state_ || !state_->finished()) return std::nullopt;
  return find_result(settings_.results_file, Result::of(*state_, plan_.work.factors), console_);
}

bool TestRun::run() {
  follow_settings();
  adopt_wished_length();
  factory_ = std::make_shared<EngineFactory>(make_factory(plan_.request, console_));
  take_over();
  TestState state = first_state();
  progress_.emplace(".", exponent_);
  TestOutcome outcome{};
  while (true) {
    outcome = task_->run(std::move(state), test_settings_, *this);
    state_ = outcome.state;
    if (!std::exchange(new_length_wanted_, false) || outcome.is_result) break;
    factory_ = std::make_shared<EngineFactory>(make_factory(plan_.request, console_));
    state = *state_;
    state.min_fft_length = 0;  // the user has the last word
  }
  if (state_->iteration == 0) save(state_);  // the driver saves only what is new
  const bool saved = writer_.flush();
  static_cast<void>(verified_writer_.flush());
  const bool has_result = outcome.is_result && conclude();
  progress_.reset();
  if (has_result) return true;
  if (!saved) {
    throw FileError(fmt::format("stopped at iteration {} (res64 {}), which could not be saved",
                                state_->iteration, res64_text(state_->res64())));
  }
  display_.stopped(*state_, checkpoints_.newest_file());
  return false;
}

// False if it was stopped.
bool TestRun::conclude() {
  try {
    result_ = judge(*state_, plan_.work.factors, platform::stop_requested);
    display_.finished(*result_);
    if (!resumed_ || !is_recorded(settings_.results_file, *result_)) {
      result_->proof = task_->prove(*state_, workbench());
    }
    return true;
  } catch (const Interrupted&) {
    console_.notice("The result is not recorded yet. The next run finishes it, and any proof.");
    return false;
  }
}

Workbench TestRun::workbench() {
  return {
      .make_engine = [this](std::uint32_t min_length) { return make_engine(min_length); },
      .stop_requested = platform::stop_requested,
      .warn = [this](const std::string& text) { warn_(fmt::format("M{}: {}", exponent_, text)); },
      .min_fft_length = state_ ? state_->min_fft_length : 0};
}

void TestRun::adopt_wished_length() {
  if (plan_.request.fft_length || !plan_.wished_length) return;
  auto factory = make_factory(plan_.request, console_);
  const EngineRequest wish{plan_.request.kind, plan_.wished_length, {}};
  if (const auto cause = objection_to(wish, exponent_, factory.gpu())) {
    return console_.notice(fmt::format("Choosing another length, because {}.", *cause));
  }
  plan_.request.fft_length = plan_.wished_length;
}

TestState TestRun::first_state() {
  if (!state_) return task_->start(plan_.shift.value_or(random_shift(exponent_)));

  if (state_->iteration > test_settings_.stop_iteration) {
    const auto& file = imported_from_.empty() ? checkpoints_.newest_file() : imported_from_;
    throw UsageError(fmt::format(
        "{} is at iteration {}, past --iters {}; move the checkpoints away to start again",
        file.string(), state_->iteration, test_settings_.stop_iteration));
  }
  if (plan_.shift && *plan_.shift != state_->first_shift()) {
    console_.notice("--shift has no effect: a test keeps the shift that it started with.");
  }
  TestState state = *std::exchange(state_, nullptr);
  // The user has the last word, but a standing wish does not undo what round-off has shown.
  if (plan_.request.fft_length && plan_.request.fft_length != plan_.wished_length) {
    state.min_fft_length = 0;
  }
  return state;
}

void TestRun::record_result(const std::string& aid, const Transaction& transaction) {
  ResultRecorder recorder(settings_.results_file, result_.value(), fft_length_, resumed_, console_);
  const Record record = [&](const std::string& current_aid) {
    recorder.append(current_aid);
    write_evidence();
    task_->after_result();
  };
  recorder.insist_on(aid, [&] {
    task_->before_result();
    transaction ? transaction(record) : record(aid);
  });
}

void TestRun::remove_files() {
  task_->remove_files();
  remove_prpll_progress(".", exponent_);
  checkpoints_.remove_all();
  state_ = nullptr;
  resumed_ = false;
  imported_from_.clear();
}

std::unique_ptr<Engine> TestRun::make_engine(std::uint32_t min_fft_length) {
  return make_supervised(factory_, exponent_, min_fft_length, settings_.gpu_timeout_seconds);
}

bool TestRun::stop_requested() { return platform::stop_requested() || new_length_wanted_; }

void TestRun::save(std::shared_ptr<const TestState> state) {
  // A disk that needs more than an interval for a save holds the test up, and so bounds the loss.
  static_cast<void>(writer_.flush());
  writer_.submit(std::move(state));
}

void TestRun::save_verified(std::shared_ptr<const TestState> state, double check_seconds) {
  display_.verified(state->iteration, check_seconds);
  if (!state->finished()) verified_writer_.submit(std::move(state));
}

bool TestRun::last_save_was_damaged() {
  static_cast<void>(writer_.flush());
  return save_was_damaged_.exchange(false);
}

void TestRun::save_evidence(const TestState& decisive, const TestState& earlier) {
  unwritten_evidence_ = {decisive, earlier};
  try {
    write_evidence();
  } catch (const FileError& cause) {
    warn_(cause.what());  // record_result tries again
  }
}

void TestRun::write_evidence() {
  if (!unwritten_evidence_) return;
  const auto file =
      checkpoints_.save_evidence(unwritten_evidence_->first, unwritten_evidence_->second);
  unwritten_evidence_.reset();
  console_.notice(fmt::format("Keeping {}, so that others can confirm the result.", file.string()));
}

std::vector<TestState> TestRun::stored_states(const TestState& found) {
  static_cast<void>(writer_.flush());
  auto states = checkpoints_.all_states();
  std::ranges::move(task_->peer_states(), std::back_inserter(states));
  // The evidence of an earlier test of a prime is no part of this one.
  std::erase_if(states, [&](const TestState& state) {
    return state.kind == TestKind::ll && state.iteration + 1 == state.last_iteration() &&
           shift_after(exponent_, state.shift, 1) != found.shift;
  });
  return states;
}

void TestRun::on_disproved(std::uint32_t iteration) {
  static_cast<void>(writer_.flush());
  task_->on_disproved(iteration);
  imported_from_.clear();
}

void TestRun::on_wait_for_verdict() {
  console_.notice(fmt::format("Checking the last residue of M{} on the CPU.", exponent_));
  if (plan_.on_gpu_free) plan_.on_gpu_free();
}

// On the writer's thread. Copies are made only once our own checkpoint is on the disk.
void TestRun::write_files(const TestState& state) {
  task_->before_checkpoint();
  try {
    checkpoints_.save(state);
  } catch (const DamagedMemory&) {
    save_was_damaged_ = true;
    throw;
  }
  const auto attempt = [&](auto write) {
    try {
      write();
    } catch (const std::exception& error) {
      warn_(error.what());
    }
  };
  if (const Settings settings = live_settings_.get(); settings.keep_checkpoints) {
    attempt([&] { keep_checkpoint(settings.keep_folder, state, fft_length_); });
  }
  if (state.finished()) return;
  if (plan_.watcher == TestPlan::Watcher::cudalucas && state.kind == TestKind::ll) {
    attempt([&] { PeerFiles(".", exponent_).write_cudalucas(state, fft_length_); });
  } else if (plan_.watcher == TestPlan::Watcher::prpll) {
    attempt([&] { write_prpll_progress(".", state, plan_.worker_number); });
  }
}

void TestRun::on_start(const TestState& state, const Engine& engine) {
  fft_length_ = engine.fft_length();
  engine_kind_ = engine_named(engine.name());
  device_ = fft_length_ == 0 ? "the CPU" : factory_->gpu()->name;
  if (!imported_from_.empty()) {
    console_.notice(fmt::format("Taking over the test in {}.", imported_from_.string()));
    imported_from_.clear();
    save(std::make_shared<const TestState>(state));
  }
  note_unused_settings();
  display_.started(state, engine, device_);
  if (progress_->is_due()) progress_->write({plan_.work, state.iteration, 0, device_});
}

void TestRun::note_unused_settings() {
  if (settings_.test.paranoid && plan_.work.kind != TestKind::ll) {
    console_.notice_once(
        "--paranoid has no effect where the Gerbicz check covers every iteration.");
  }
  auto names = settings_.meaningless;
  if (engine_kind_ == EngineKind::gmp) {
    names.insert(names.end(), settings_.gpu_only.begin(), settings_.gpu_only.end());
  } else {
    const auto note_file = [&](const std::filesystem::path& file) {
      if (std::error_code absent; exists(file, absent)) names.push_back(file.string());
    };
    if (engine_kind_ != EngineKind::cufft) note_file(cudalucas_length_file(device_));
    note_file(device_ + " threads.txt");
  }
  if (names.empty()) return;
  console_.notice_once(fmt::format("No effect on the {} engine: {}.", engine_name(*engine_kind_),
                                   fmt::join(names, ", ")));
}

void TestRun::on_batch(std::uint32_t iteration, double seconds_per_iteration) {
  display_.advanced(iteration, seconds_per_iteration);
  if (progress_->is_due())
    progress_->write({plan_.work, iteration, display_.recent_pace(), device_});
  if (const unsigned version = live_settings_.version(); version != settings_version_) {
    settings_version_ = version;
    const Settings before = std::exchange(settings_, live_settings_.get());
    follow_settings();
    if (settings_.estimate_resets != before.estimate_resets) display_.restart_estimate();
    if (const int steps = settings_.length_steps - before.length_steps) step_length(steps);
  }
}

void TestRun::follow_settings() {
  test_settings_ = settings_.test;
  if (settings_.polite && settings_.polite_interval != 0) {
    test_settings_.max_batch = settings_.polite_interval;
  }
}

void TestRun::step_length(int steps) {
  if (engine_kind_ == EngineKind::gmp) return console_.notice("The gmp engine has no FFT length.");
  std::vector<std::uint32_t> lengths{fft_length_};
  for (const auto& row : length_limits(*engine_kind_).rows()) {
    if (row.fft_length != fft_length_ &&
        !objection_to({engine_kind_, row.fft_length, {}}, exponent_, factory_->gpu())) {
      lengths.push_back(row.fft_length);
    }
  }
  std::ranges::sort(lengths);
  const auto now = std::ranges::find(lengths, fft_length_.load()) - lengths.begin();
  const auto next = std::clamp<std::ptrdiff_t>(now + steps, 0, std::ssize(lengths) - 1);
  if (next == now) {
    return console_.notice(
        fmt::format("No {} length is safe for M{}.", steps > 0 ? "longer" : "shorter", exponent_));
  }
  plan_.request.kind = engine_kind_;
  plan_.request.fft_length = lengths[static_cast<std::size_t>(next)];
  new_length_wanted_ = true;
}

}  // namespace lehmer
