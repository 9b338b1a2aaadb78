#include "app/test_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/cudalucas_lengths.hpp"
#include "platform/platform.hpp"
#include "work/locks.hpp"

namespace lehmer {

TestRun::TestRun(TestPlan plan, const LiveSettings& settings, Console& console)
    : plan_(plan),
      live_settings_(settings),
      settings_version_(settings.version()),
      settings_(settings.get()),
      console_(console),
      warn_(warn_on(console)),
      display_(console, settings_, plan.exponent,
               std::min(plan.exponent - 2, settings_.test.stop_iteration)),
      checkpoints_(".", plan.exponent),
      peer_files_(".", plan.exponent),
      writer_(checkpoints_, warn_, [this](const LlState& state) { write_copies(state); }) {
  find_saved_state();
}

// The furthest state wins, since the user may have gone back to the other program for a while.
void TestRun::find_saved_state() {
  auto own = checkpoints_.load(warn_);
  auto peer = peer_files_.search();
  if (!own && !peer.state && !peer.faults.empty()) {
    throw CheckpointError(
        fmt::format("no checkpoint is sound. {}. Nothing was deleted; restore a copy, or move them "
                    "away to start the test again",
                    joined(peer.faults, ". ")));
  }
  for (const auto& fault : peer.faults) warn_("passing over " + fault);
  if (peer.state && (!own || peer.state->iteration > own->iteration)) {
    if (own) {
      peer.state->errors = own->errors;
      peer.state->min_fft_length = own->min_fft_length;
    }
    own = std::move(peer.state);
    imported_from_ = peer.file;
  }
  resumed_ = own.has_value();
  if (own) state_ = std::make_shared<const LlState>(std::move(*own));
}

std::optional<RecordedResult> TestRun::earlier_result() const {
  if (!state_ || !state_->finished()) return std::nullopt;
  const FileLock lock(settings_.results_file, warn_);
  return result_of(*state_);
}

std::optional<RecordedResult> TestRun::result_of(const LlState& state) const {
  for (const RecordedResult& result : recorded_results(settings_.results_file, plan_.exponent)) {
    if (result.is_of(state)) return result;
  }
  return std::nullopt;
}

bool TestRun::run() {
  follow_settings();
  adopt_wished_length();
  LlState state = first_state();
  progress_.emplace(".", plan_.exponent);
  while (true) {
    factory_.emplace(make_factory(plan_.request, console_));
    state_ = run_lucas_lehmer(std::move(state), test_settings_, *this);
    if (!std::exchange(new_length_wanted_, false) || state_->finished()) break;
    state = *state_;
    state.min_fft_length = 0;  // the user has the last word
  }
  if (state_->iteration == 0) save(state_);  // the driver saves only what is new
  const bool saved = writer_.flush();
  progress_.reset();
  if (state_->finished()) {
    display_.finished(*state_);
    return true;
  }
  if (!saved) {
    throw FileError(fmt::format("stopped at iteration {} (res64 {}), which could not be saved",
                                state_->iteration, res64_text(state_->res64())));
  }
  display_.stopped(*state_, checkpoints_.newest_file());
  return false;
}

void TestRun::adopt_wished_length() {
  if (plan_.request.fft_length || !plan_.wished_length) return;
  auto factory = make_factory(plan_.request, console_);
  const EngineRequest wish{plan_.request.kind, plan_.wished_length, {}};
  if (const auto cause = objection_to(wish, plan_.exponent, factory.gpu())) {
    return console_.notice(fmt::format("Choosing another length, because {}.", *cause));
  }
  plan_.request.fft_length = plan_.wished_length;
}

LlState TestRun::first_state() {
  const Exponent exponent = plan_.exponent;
  if (!state_) return LlState::start(exponent, plan_.shift.value_or(random_shift(exponent)));

  if (state_->iteration > test_settings_.stop_iteration) {
    const auto& file = imported_from_.empty() ? checkpoints_.newest_file() : imported_from_;
    throw UsageError(fmt::format(
        "{} is at iteration {}, past --iters {}; move the checkpoints away to start again",
        file.string(), state_->iteration, test_settings_.stop_iteration));
  }
  if (plan_.shift && shift_after(exponent, *plan_.shift, state_->iteration) != state_->shift) {
    console_.notice("--shift has no effect: a test keeps the shift that it started with.");
  }
  LlState state = *std::exchange(state_, nullptr);
  // The user has the last word, but a standing wish does not undo what round-off has shown.
  if (plan_.request.fft_length && plan_.request.fft_length != plan_.wished_length) {
    state.min_fft_length = 0;
  }
  return state;
}

void TestRun::record_result(const std::string& aid) {
  const auto line = result_json(*state_, fft_length_, std::time(nullptr), aid);
  try {
    const FileLock lock(settings_.results_file, warn_);
    if (resumed_ && result_of(*state_)) {
      return console_.notice(
          fmt::format("This result is in {} already.", settings_.results_file.string()));
    }
    append_result(settings_.results_file, line);
  } catch (const FileError& error) {
    throw FileError(
        fmt::format("{}. Run the test again to write its result, which is {}", error.what(), line));
  }
}

void TestRun::remove_files() {
  peer_files_.remove_all();
  checkpoints_.remove_all();
  state_ = nullptr;
  resumed_ = false;
  imported_from_.clear();
}

std::unique_ptr<Engine> TestRun::make_engine(std::uint32_t min_fft_length) {
  return factory_->make(plan_.exponent, min_fft_length);
}

bool TestRun::stop_requested() { return platform::stop_requested() || new_length_wanted_; }

void TestRun::save(std::shared_ptr<const LlState> state) {
  // A checkpoint that is to be kept must not give way to the next.
  if (settings_.keep_checkpoints) static_cast<void>(writer_.flush());
  writer_.submit(std::move(state));
}

// On the writer's thread, once our own checkpoint is on the disk.
void TestRun::write_copies(const LlState& state) {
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
  if (plan_.watcher == TestPlan::Watcher::cudalucas) {
    attempt([&] { peer_files_.write_cudalucas(state, fft_length_); });
  } else if (plan_.watcher == TestPlan::Watcher::prpll) {
    attempt([&] { peer_files_.write_prpll(state, plan_.worker_number); });
  }
}

void TestRun::on_start(const LlState& state, const Engine& engine) {
  fft_length_ = engine.fft_length();
  engine_kind_ = engine_named(engine.name());
  device_ = fft_length_ == 0 ? "the CPU" : factory_->gpu()->name;
  if (!imported_from_.empty()) {
    console_.notice(fmt::format("Taking over the test in {}.", imported_from_.string()));
    imported_from_.clear();
    save(std::make_shared<const LlState>(state));
  }
  note_unused_settings();
  display_.started(state, engine, device_);
  if (progress_->is_due()) progress_->write({state.iteration, 0, device_});
}

void TestRun::note_unused_settings() {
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
                                   joined(names, ", ")));
}

void TestRun::on_batch(std::uint32_t iteration, double seconds_per_iteration) {
  display_.advanced(iteration, seconds_per_iteration);
  if (progress_->is_due()) progress_->write({iteration, display_.recent_pace(), device_});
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
        !objection_to({engine_kind_, row.fft_length, {}}, plan_.exponent, factory_->gpu())) {
      lengths.push_back(row.fft_length);
    }
  }
  std::ranges::sort(lengths);
  const auto now = std::ranges::find(lengths, fft_length_.load()) - lengths.begin();
  const auto next = std::clamp<std::ptrdiff_t>(now + steps, 0, std::ssize(lengths) - 1);
  if (next == now) {
    return console_.notice(fmt::format("No {} length is safe for M{}.",
                                       steps > 0 ? "longer" : "shorter", plan_.exponent));
  }
  plan_.request.kind = engine_kind_;
  plan_.request.fft_length = lengths[static_cast<std::size_t>(next)];
  new_length_wanted_ = true;
}

}  // namespace lehmer
