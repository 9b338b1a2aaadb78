// What sets one kind of work apart in a run: its start, its loop, its verdict, and the files that
// it has besides its checkpoints.
#pragma once

#include <cstdint>
#include <vector>

#include "run/calculator.hpp"
#include "run/checkpoint_store.hpp"
#include "run/outboxes.hpp"

namespace lehmer {

struct TaskSetup {
  const TestPlan& plan;
  const Outboxes& outboxes;
  const RunContext& context;
};

class Task : protected TaskSetup {
 public:
  explicit Task(const TaskSetup& setup) : TaskSetup(setup) {}
  virtual ~Task() = default;

  [[nodiscard]] virtual TestState start(std::uint32_t shift) const = 0;

  // About how many squarings so many of its iterations cost.
  [[nodiscard]] virtual double squarings_in(std::uint32_t iterations) const { return iterations; }

  // Whether a checkpoint of this kind and exponent is of this very work.
  [[nodiscard]] virtual bool owns(const TestState& /*state*/) const { return true; }

  // Other programs' files. Only a state that is worth more than any `own` comes back.
  [[nodiscard]] virtual PeerSearch search_peers(const TestState* /*own*/,
                                                const EngineSource& /*engines*/) const {
    return {};
  }

  // Makes the states in the checkpoints into those that a run from `found` may go back to.
  virtual void revise_stored(std::vector<TestState>& /*states*/, const TestState& /*found*/) const {
  }

  // The checkpoints are wrong from this iteration on; or they have all been set aside.
  virtual void on_disproved(std::uint32_t /*iteration*/) {}
  virtual void on_set_aside() {}

  // Before `run`, unless the result is recorded. Throws FileError if the test must not go on.
  enum class Source { own, peer };
  virtual void prepare(const TestState& /*state*/, Source /*source*/) {}

  // What goes to an outbox besides the result, as ", and the ... to ...".
  [[nodiscard]] virtual std::string uploads_text(const Outbox& /*outbox*/) const { return ""; }

  virtual TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) = 0;

  // These three are called on a writer's thread. The first waits for whatever a resumed test would
  // need besides the checkpoint. The others write a copy for the user, and what AutoPrimeNet reads
  // an assignment's progress from; they throw FileError.
  virtual void before_checkpoint() {}
  virtual void keep_copy(const fs::path& folder, const TestState& state,
                         FftLength /*fft_length*/) const {
    keep_checkpoint(folder, state, "." + checkpoint_extension(*state.kind),
                    encode_checkpoint(state), decode_checkpoint, warn);
  }
  virtual void show_progress(const TestState& state, FftLength fft_length) const = 0;

  // A prime's checkpoint, where AutoPrimeNet's alert looks for one. No test resumes from it.
  virtual void show_evidence(const TestState& /*state*/, FftLength /*fft_length*/) const {}

  // The verdict, and then whatever more its result line names. Both may throw Interrupted.
  virtual Result conclude(const TestState& finished, StateKeeper& /*keeper*/,
                          const EngineSource& /*engines*/) {
    return judge(finished);
  }
  virtual void complete(Result& /*result*/, const TestState& /*finished*/,
                        const EngineSource& /*engines*/) {}

  // Around the writing of the result. Either may be repeated; the first may throw FileError.
  virtual void before_result() {}
  virtual void after_result(const TestState& /*finished*/) {}

  // Once the result is recorded: first the large files, to make room, and then the rest. Another
  // program's saves of a prime are its finder's evidence, and stay.
  enum class Peers { remove, keep };
  virtual void remove_bulk() {}
  virtual void remove_files(Peers peers) = 0;

 protected:
  Exponent exponent = plan.work.exponent;
  Warn warn = warn_on(context.events);
};

}  // namespace lehmer
