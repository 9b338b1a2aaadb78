// A Lucas-Lehmer test, which may go on from CUDALucas's or PRPLL's files.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "compat/foreign_saves.hpp"
#include "compat/peer_files.hpp"
#include "compat/prpll_files.hpp"
#include "kinds/ll/kind.hpp"
#include "platform/platform.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

class LlTask final : public Task {
 public:
  using Task::Task;

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return ll_start(exponent, shift);
  }

  [[nodiscard]] PeerSearch search_peers(const TestState* own,
                                        const EngineSource& /*engines*/) const override {
    PeerSearch found = peers_.search();
    found.warnings = foreign_saves(context.folder, exponent, OwnTest::ll);
    if (own == nullptr || !found.state || worth_of(*found.state) > worth_of(*own)) return found;
    if (found.state->iteration > own->iteration) {
      found.warnings.push_back(fmt::format(
          "passing over {}, which is only a little further: a test with shift 0 may not count as a "
          "double check",
          found.file.string()));
    }
    found.state.reset();
    return found;
  }

  void revise_stored(std::vector<TestState>& states, const TestState& found) const override {
    std::ranges::move(peers_.all_states(), std::back_inserter(states));
    // The evidence of an earlier test of a prime is no part of this one.
    std::erase_if(states, [&](const TestState& state) {
      return state.iteration + 1 == state.last_iteration() &&
             shift_after(exponent, state.shift, 1) != found.shift;
    });
  }

  // Our own files give way to the next saves. Another program's would be taken up again, and so
  // would our copy in its format.
  void on_disproved(std::uint32_t iteration) override { peers_.set_aside_from(iteration, warn); }
  void on_set_aside() override { peers_.withdraw_progress(); }

  void prepare(const TestState& state, Source /*source*/) override {
    if (!plan.work.is_double_check || state.shift != 0) return;
    warn(fmt::format("M{} has shift 0, and so may not count as a double check", exponent));
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    return run_lucas_lehmer(std::move(state), settings, host);
  }

  void keep_copy(const fs::path& folder, const TestState& state,
                 FftLength fft_length) const override {
    keep_checkpoint(folder, state, platform::kept_checkpoint_suffix,
                    encode_cudalucas(state, fft_length), decode_cudalucas, warn);
  }

  void show_progress(const TestState& state, FftLength fft_length) const override {
    if (!plan.worker_number) return peers_.write_cudalucas(state, fft_length);
    write_prpll_progress(context.folder, state, {}, *plan.worker_number, warn);
  }

  void show_evidence(const TestState& state, FftLength fft_length) const override {
    if (!plan.worker_number) {
      return peers_.write_cudalucas(state, fft_length, CudalucasCopy::of_a_prime);
    }
    write_prpll_evidence(context.folder, state, PrpllTest::ll, *plan.worker_number, warn);
  }

  void remove_files(Peers peers) override {
    peers == Peers::keep ? peers_.withdraw_progress() : peers_.remove_all();
    remove_prpll_progress(context.folder, exponent);
  }

 private:
  PeerFiles peers_{context.folder, plan.work};
};

}  // namespace

std::unique_ptr<Task> make_ll_task(const TaskSetup& setup) {
  return std::make_unique<LlTask>(setup);
}

}  // namespace lehmer
