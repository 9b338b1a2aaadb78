// What the current folder holds of one test, and whose it is: the state to go on from, the
// leftovers of a test that has its result, or another assignment's work. The caller holds the
// Claim.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/console.hpp"
#include "run/checkpoint_store.hpp"
#include "run/outboxes.hpp"
#include "run/task.hpp"

namespace lehmer {

class SavedTest {
 public:
  enum class Origin { queue, command_line };

  // `line` is other work in a work file, which has the same checkpoint files as a test from the
  // command line.
  SavedTest(const Assignment& work, Origin origin, const std::optional<Assignment>& line,
            Task& task, const Outboxes& outboxes, Console& console);

  // Whether an earlier run got as far as recording the result.
  [[nodiscard]] bool is_recorded() const { return is_recorded_; }

  struct Start {
    std::shared_ptr<const TestState> state;  // null for a new test
    std::filesystem::path peer_file{};       // if it is another program's
  };

  // Throws CheckpointError if there are files, but none is sound.
  Start choose_start(const Workbench& bench);

  // Once the result is on the disk. Both may be repeated, and leave files that an assignment needs.
  void note_recorded(std::shared_ptr<const TestState> finished = nullptr);
  void remove_files();

  CheckpointStore checkpoints;

 private:
  void settle(const CheckpointLabel& found);
  void settle_finished(const CheckpointLabel& found);
  void discard();
  void set_aside(const std::string& why);
  void name_foreign_saves() const;

  const Assignment& work_;
  Origin origin_;
  std::string mark_;  // this assignment's, in a label
  Task& task_;
  const Outboxes& outboxes_;
  Console& console_;
  std::shared_ptr<const TestState> state_;
  std::vector<std::string> faults_;
  bool is_recorded_ = false;
  bool is_anothers_ = false;
};

}  // namespace lehmer
