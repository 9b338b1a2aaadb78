// A Lucas-Lehmer test, which may go on from CUDALucas's or PRPLL's files.
#include "run/task.hpp"
#include "kinds/ll/loop.hpp"

namespace lehmer {
namespace {

class LlTask final : public Task {
 public:
  LlTask(Exponent exponent, Console& console) : exponent_(exponent), warn_(warn_on(console)) {}

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return TestState::ll_start(exponent_, shift);
  }

  [[nodiscard]] PeerFiles::Search search_peers(std::uint32_t /*own*/,
                                               const Workbench& /*bench*/) const override {
    return peers_.search();
  }

  [[nodiscard]] std::vector<TestState> peer_states() const override { return peers_.all_states(); }

  // Our own files give way to the next saves. Another program's would be taken up again.
  void on_disproved(std::uint32_t iteration) override { peers_.set_aside_from(iteration, warn_); }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    return run_lucas_lehmer(std::move(state), settings, host);
  }

  void remove_files(Peers peers) override {
    peers == Peers::keep ? peers_.withdraw_progress() : peers_.remove_all();
  }

 private:
  Exponent exponent_;
  Warn warn_;
  PeerFiles peers_{".", exponent_};
};

}  // namespace

std::unique_ptr<Task> make_ll_task(Exponent exponent, Console& console) {
  return std::make_unique<LlTask>(exponent, console);
}

}  // namespace lehmer
