// What sets one kind of test apart from the others, for TestRun: its start, its driver, and the
// files that it has besides its checkpoints. All are in the current folder.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "app/console.hpp"
#include "app/settings.hpp"
#include "compat/peer_files.hpp"
#include "run/assignment.hpp"
#include "run/calculator.hpp"
#include "run/host.hpp"
#include "run/outboxes.hpp"
#include "run/result.hpp"

namespace lehmer {

class Task {
 public:
  virtual ~Task() = default;

  [[nodiscard]] virtual TestState start(std::uint32_t shift) const = 0;

  // Whether a checkpoint of this kind and exponent is of this very work.
  [[nodiscard]] virtual bool owns(const TestState& /*state*/) const { return true; }

  // Another program's files. A state that is not past the iteration `own` may be left out.
  [[nodiscard]] virtual PeerFiles::Search search_peers(std::uint32_t /*own*/,
                                                       const Workbench& /*bench*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<TestState> peer_states() const { return {}; }
  virtual void on_disproved(std::uint32_t /*iteration*/) {}

  // Before `run`, unless the result is recorded. Throws FileError if the test must not go on.
  enum class Source { own, peer };
  virtual void prepare(std::uint32_t /*iteration*/, Source /*source*/) {}

  virtual TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) = 0;

  // On a writer's thread: waits for whatever a resumed test would need besides the checkpoint.
  virtual void before_checkpoint() {}

  // The proof of the finished state, if there is to be one. Throws Interrupted.
  virtual std::optional<ProofSummary> prove(const TestState& /*finished*/,
                                            const Workbench& /*bench*/) {
    return std::nullopt;
  }

  // Around the writing of the result. Either may be repeated; the first may throw FileError.
  virtual void before_result() {}
  virtual void after_result(const TestState& /*finished*/) {}

  // Once the result is recorded: first the large files, to make room, and then the rest. Another
  // program's saves of a prime are its finder's evidence, and stay.
  enum class Peers { remove, keep };
  virtual void remove_bulk() {}
  virtual void remove_files(Peers /*peers*/) {}
};

std::unique_ptr<Task> make_ll_task(Exponent exponent, Console& console);
std::unique_ptr<Task> make_prp_task(const Assignment& work, const ProofWishes& wishes,
                                    std::size_t workers, const Outboxes& outboxes,
                                    Console& console);
std::unique_ptr<Task> make_cert_task(const TestSpec& spec);

}  // namespace lehmer
