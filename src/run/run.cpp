#include "run/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "app/engines.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "compat/prpll_files.hpp"
#include "engine/cudalucas_lengths.hpp"
#include "kinds/prp/squarings.hpp"
#include "kinds/prp/verdict.hpp"
#include "platform/platform.hpp"
#include "run/result_recorder.hpp"

namespace lehmer {
namespace {

std::unique_ptr<Task> make_task(const TestPlan& plan, const Settings& settings,
                                const Outboxes& outboxes, Console& console) {
  const Assignment& work = plan.work;
  if (work.kind == TestKind::ll) return make_ll_task(work.exponent, console);
  if (work.kind == TestKind::cert) return make_cert_task(work);
  return make_prp_task(work, settings.proof, plan.workers, outboxes, console);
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
      outboxes_(settings_, plan_.audience, warn_),
      task_(make_task(plan_, settings_, outboxes_, console)),
      saved_(plan_.work, plan_.origin, plan_.related_line, *task_, outboxes_, console),
      writer_([this](const TestState& state) { write_files(state); }, warn_),
      verified_writer_(
          [this](const TestState& state) {
            task_->before_checkpoint();
            saved_.checkpoints.save_verified(state);
          },
          warn_) {}

bool TestRun::run() {
  follow_settings();
  adopt_wished_length();
  factory_ = make_shared_factory(plan_.request, console_);
  auto [found, peer_file] = saved_.choose_start(workbench());
  state_ = std::move(found);
  imported_from_ = std::move(peer_file);
  // A shift tells a run from every other, but all of PRPLL's have 0.
  may_be_recorded_ = saved_.is_recorded() || (state_ && state_->shift != 0);
  TestState state = first_state();
  if (!saved_.is_recorded()) {
    task_->prepare(state.iteration,
                   imported_from_.empty() ? Task::Source::own : Task::Source::peer);
  }
  announce_start(state);
  progress_.emplace(".", exponent_);
  TestOutcome outcome{};
  while (true) {
    outcome = task_->run(std::move(state), test_settings_, *this);
    state_ = outcome.state;
    if (!std::exchange(new_length_wanted_, false) || outcome.is_result) break;
    factory_ = make_shared_factory(plan_.request, console_);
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
  display_.stopped(*state_, saved_.checkpoints.newest_file());
  return false;
}

void TestRun::announce_start(const TestState& state) {
  if (outboxes_.is_private()) {
    const auto& [results_file, proof_folder] = outboxes_.usual();
    console_.notice(fmt::format(
        "This test is no assignment, so AutoPrimeNet will not see it: the result goes to {}{}. To "
        "have it sent to GIMPS, give --send.",
        results_file.string(),
        state.kind == TestKind::prp ? ", and the proof to " + proof_folder.string() : ""));
  }
  if (plan_.work.is_double_check && state.shift == 0) {
    warn_(fmt::format("M{} has shift 0, and so may not count as a double check", exponent_));
  }
}

// False if it was stopped.
bool TestRun::conclude() {
  try {
    result_ = judge(*state_, plan_.work.factors, platform::stop_requested);
    if (const ResidueType type = plan_.work.residue_type; type != ResidueType::fermat) {
      result_->set_residue(type, type == ResidueType::fermat_variant
                                     ? state_->unshifted()
                                     : last_but_one(*state_, stored_states(*state_), workbench()));
    }
    display_.finished(*result_);
    if (!may_be_recorded_ ||
        !lehmer::is_recorded(outboxes_.for_result(*result_).results_file, *result_, plan_.work)) {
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
    const auto& file = imported_from_.empty() ? saved_.checkpoints.newest_file() : imported_from_;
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

void TestRun::record_result(const Transaction& transaction) {
  const Outbox& outbox = outboxes_.for_result(result_.value());
  ResultRecorder recorder(outbox.results_file, *result_, fft_length_, may_be_recorded_, console_);
  const WorkQueue::Record record = [&](const std::string& aid, const Rights& if_new) {
    // By the finished state, the next run would know after a crash that the result is this run's.
    // So a save that failed is tried again here, past any wait for a lock.
    if (!writer_.flush()) {
      save(state_);
      static_cast<void>(writer_.flush());
    }
    Assignment work = plan_.work;
    work.aid = aid;
    recorder.append(work, if_new);
    write_evidence();
    saved_.note_recorded(state_);
  };
  recorder.insist_on(plan_.work.aid, [&] {
    task_->before_result();
    transaction ? transaction(record) : record("", Rights::no_more_than(settings_.work_file));
  });
  if (&outbox == &outboxes_.usual()) return;
  warn_(fmt::format(
      "AutoPrimeNet would announce this cofactor as a new Mersenne prime. Its result is in {}; "
      "please report that by hand",
      outbox.results_file.string()));
}

std::unique_ptr<Engine> TestRun::make_engine(std::uint32_t min_fft_length) {
  return make_supervised(factory_, exponent_, min_fft_length);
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
      saved_.checkpoints.save_evidence(unwritten_evidence_->first, unwritten_evidence_->second);
  unwritten_evidence_.reset();
  console_.notice(fmt::format("Keeping {}, so that others can confirm the result.", file.string()));
}

std::vector<TestState> TestRun::stored_states(const TestState& found) {
  static_cast<void>(writer_.flush());
  auto states = saved_.checkpoints.all_states();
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
    saved_.checkpoints.save(state);
  } catch (const DamagedMemory&) {
    save_was_damaged_ = true;
    throw;
  }
  const auto attempt = [&](auto write) {
    try {
      write();
    } catch (const std::exception& error) {
      console_.warn_once(error.what());
    }
  };
  const Settings settings = live_settings_.get();
  if (settings.keep_checkpoints) {
    attempt([&] { keep_checkpoint(settings.keep_folder, state, fft_length_, warn_); });
  }
  // What AutoPrimeNet reads an assignment's progress from, in either of its modes.
  if (state.finished() || plan_.origin != SavedTest::Origin::queue) return;
  if (settings.worker_number) {
    attempt([&] { write_prpll_progress(".", state, *settings.worker_number, warn_); });
  } else if (state.kind == TestKind::ll) {
    attempt([&] { PeerFiles(".", exponent_).write_cudalucas(state, fft_length_); });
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
  display_.started(state, engine, device_, fft_length_ == 0 ? "" : factory_->gpu()->pci_bus_id);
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
