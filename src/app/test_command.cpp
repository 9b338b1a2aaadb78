// One Lucas-Lehmer test, from its checkpoint or its start to its result.
#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/ll_display.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_writer.hpp"
#include "work/result.hpp"

namespace lehmer {
namespace {

constexpr const char* results_file = "results.txt";
constexpr const char* log_file = "lehmer.log";

class TestRun final : public LlHost {
 public:
  TestRun(const TestCommand& command, const EngineRequest& request, Console& console)
      : command_(command),
        request_(request),
        console_(console),
        factory_(make_factory(request, console)),
        display_(console, command.exponent,
                 std::min(command.exponent - 2, command.settings.stop_iteration)) {}

  void run() {
    console_.open_log(log_file);
    const auto state = run_lucas_lehmer(first_state(), command_.settings, *this);
    if (state->iteration == 0) save(state);  // the driver saves only what is new
    const bool saved = writer_.flush();
    if (state->finished()) return publish(*state);
    if (!saved) {
      throw FileError(fmt::format("stopped at iteration {} (res64 {}), which could not be saved",
                                  state->iteration, res64_text(state->res64())));
    }
    display_.stopped(*state, checkpoints_.newest_file());
  }

  std::unique_ptr<Engine> make_engine(std::uint32_t min_fft_length) override {
    return factory_.make(command_.exponent, min_fft_length);
  }
  bool stop_requested() override { return platform::stop_requested(); }
  void save(std::shared_ptr<const LlState> state) override { writer_.submit(std::move(state)); }

  void on_start(const LlState& state, const Engine& engine) override {
    display_.started(state, engine, engine.fft_length() == 0 ? "the CPU" : factory_.gpu()->name);
  }
  void on_batch(std::uint32_t iteration, double seconds_per_iteration) override {
    display_.advanced(iteration, seconds_per_iteration);
  }
  void on_report(const LlReport& report) override { display_.reported(report); }
  void on_rollback(const LlRollback& rollback) override { display_.rolled_back(rollback); }

 private:
  LlState first_state() {
    const Exponent exponent = command_.exponent;
    auto state = checkpoints_.load(warn_);
    if (!state) return LlState::start(exponent, command_.shift.value_or(random_shift(exponent)));

    if (state->iteration > command_.settings.stop_iteration) {
      throw UsageError(fmt::format(
          "{} is at iteration {}, past --iters {}; move the checkpoints away to start again",
          checkpoints_.newest_file().string(), state->iteration, command_.settings.stop_iteration));
    }
    if (command_.shift &&
        shift_after(exponent, *command_.shift, state->iteration) != state->shift) {
      console_.notice("--shift has no effect: a test keeps the shift that it started with.");
    }
    if (request_.fft_length) state->min_fft_length = 0;  // the user has the last word
    return std::move(*state);
  }

  // The last checkpoint stays until the result is on the disk, so a rerun can write it at once.
  void publish(const LlState& state) {
    display_.finished(state);
    const auto line = result_json(state, display_.fft_length(), std::time(nullptr));
    try {
      append_result(results_file, line);
    } catch (const FileError& error) {
      throw FileError(fmt::format("{}. Run the test again to write its result, which is {}",
                                  error.what(), line));
    }
    checkpoints_.remove_all();
  }

  const TestCommand& command_;
  const EngineRequest& request_;
  Console& console_;
  EngineFactory factory_;
  LlDisplay display_;
  CheckpointStore::Warn warn_ = [this](const std::string& text) { console_.warn(text); };
  CheckpointStore checkpoints_{".", command_.exponent};
  CheckpointWriter writer_{checkpoints_, warn_};
};

}  // namespace

void run_command(const TestCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  TestRun(command, request, console).run();
}

}  // namespace lehmer
