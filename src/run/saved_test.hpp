// What a folder holds of one test, and whose it is: the state to go on from, the leftovers of a
// test that has its result, or another assignment's work. The caller holds the Claim.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/hashes.hpp"
#include "run/task.hpp"

namespace lehmer {

class SavedTest {
 public:
  SavedTest(Task& task, const TaskSetup& setup)
      : checkpoints(setup.context.folder, setup.plan.work, warn_on(setup.context.events)),
        work_(setup.plan.work),
        origin_(setup.plan.origin),
        mark_(origin_ == Origin::queue ? mark_of(work_) : ""),
        task_(task),
        outboxes_(setup.outboxes),
        events_(setup.context.events) {
    auto [state, faults] = checkpoints.load();
    if (state) state_ = std::make_shared<const TestState>(std::move(*state));
    faults_ = std::move(faults);
    CheckpointLabel& label = checkpoints.label;
    if (state_ && setup.plan.related_line && label.assignment.empty() && !label.is_recorded) {
      label.assignment = mark_of(*setup.plan.related_line);
    }
    is_anothers_ =
        origin_ == Origin::command_line && !label.assignment.empty() && !label.is_recorded;
    settle(CheckpointLabel(label));
    if (!is_anothers_) label = {mark_, is_recorded_ && label.is_recorded};
  }

  // Whether an earlier run got as far as recording the result.
  [[nodiscard]] bool is_recorded() const { return is_recorded_; }

  // How far its own checkpoints have got.
  [[nodiscard]] std::uint32_t iteration() const { return state_ ? state_->iteration : 0; }

  // The finished state that gave that result, if it is still there.
  [[nodiscard]] const TestState* recorded_state() const {
    return is_recorded_ && !is_anothers_ && state_ && state_->finished() ? state_.get() : nullptr;
  }

  struct Start {
    std::shared_ptr<const TestState> state;  // null for a new test
    fs::path peer_file{};                    // if it is another program's
  };

  // Throws CheckpointError if there are files, but none is sound.
  Start choose_start(const EngineSource& engines) {
    // The user may have gone back to the other program for a while.
    auto peer = task_.search_peers(state_.get(), engines);
    if (!state_ && !peer.state && !(faults_.empty() && peer.faults.empty())) {
      faults_.insert(faults_.end(), peer.faults.begin(), peer.faults.end());
      throw NoSoundCheckpoint(faults_);
    }
    if (!faults_.empty()) set_aside("is damaged");
    for (const auto& fault : peer.faults) events_.warn_once("passing over " + fault);
    for (const auto& warning : peer.warnings) events_.warn_once(warning);
    if (!peer.state || is_recorded_) return {state_};
    if (state_) {
      peer.state->errors = state_->errors;
      peer.state->min_fft_length = state_->min_fft_length;
    }
    return {std::make_shared<const TestState>(std::move(*peer.state)), peer.file};
  }

  // Once the result is on the disk. Both may be repeated, and leave files that an assignment needs.
  void note_recorded(std::shared_ptr<const TestState> finished = nullptr) {
    if (finished) state_ = std::move(finished);
    if (!state_ || (is_anothers_ && origin_ == Origin::queue)) return;
    task_.after_result(*state_);
    if (is_anothers_) return;
    // The results file says the same, so a disk that is too full for this may go without.
    try {
      if (!std::exchange(checkpoints.label.is_recorded, true)) checkpoints.save(*state_);
    } catch (const FileError&) {
      checkpoints.label.is_recorded = false;
    }
    task_.remove_bulk();
  }

  void remove_files() {
    if (!is_anothers_) return discard();
    if (origin_ == Origin::queue) return;
    events_.notice(fmt::format(
        "Keeping {}: it is an assignment's, which gets its result when lehmer runs its work file.",
        checkpoints.newest_file().string()));
  }

  CheckpointStore checkpoints;

 private:
  using Origin = TestPlan::Origin;

  static constexpr std::string_view mark_of_an_id = "id-";

  // A checkpoint may be passed around, so it has a digest and not the ID.
  static std::string mark_of(const Assignment& work) {
    const auto digest = sha3_256(
        fmt::format("{},{},{}", work.aid, product_of(work.factors).get_str(), work.residue_type));
    return fmt::format("{}{}", work.aid.empty() ? "line-" : mark_of_an_id,
                       hex_text(digest.substr(0, 8)));
  }

  void settle(const CheckpointLabel& found) {
    const auto answers = [&](const RecordedResult& result) { return result.aid == work_.aid; };
    if (const auto results =
            work_.aid.empty() ? std::vector<RecordedResult>{} : outboxes_.recorded(work_);
        std::ranges::any_of(results, answers)) {
      // An editor may have written the line back, while the files are those of the next assignment.
      const auto gave_it = [&](const RecordedResult& result) {
        return answers(result) && result.is_of_same_run(Result::of(*state_));
      };
      is_recorded_ = true;
      is_anothers_ = !state_ || (found.assignment != mark_ &&
                                 !(state_->finished() && std::ranges::any_of(results, gave_it)));
    } else if (state_ && !task_.owns(*state_)) {
      found.is_recorded ? discard() : set_aside("is of an earlier assignment");
    } else if (state_ && state_->finished()) {
      settle_finished(found);
    }
  }

  // One run must not be reported for two assignments, since each is to check the other. The label
  // knows of a result that has been moved away, and the results of one that came before the label.
  void settle_finished(const CheckpointLabel& found) {
    auto results = outboxes_.recorded(work_);
    std::erase_if(results, [run = Result::of(*state_)](const RecordedResult& result) {
      return !result.is_of_same_run(run);
    });
    const bool is_this_lines = origin_ == Origin::queue && found.assignment == mark_;
    is_recorded_ =
        (found.is_recorded && is_this_lines && !work_.aid.empty()) ||
        std::ranges::any_of(results, [&](const RecordedResult& one) { return one.answers(work_); });
    if (is_recorded_ || is_anothers_) return;
    if (found.is_recorded || (!results.empty() && !is_this_lines)) {
      events_.notice(fmt::format("Clearing {}, whose result has been recorded.",
                                 checkpoints.newest_file().string()));
      discard();
    } else if (!is_this_lines && found.assignment.starts_with(mark_of_an_id)) {
      set_aside("holds the finished test of another assignment");
    }
  }

  void discard() {
    const bool may_be_prime = !state_ || !state_->finished() || Result::of(*state_).is_prime();
    task_.remove_files(may_be_prime ? Task::Peers::keep : Task::Peers::remove);
    checkpoints.remove_all();
    state_ = nullptr;
  }

  void set_aside(const std::string& why) {
    checkpoints.set_all_aside(why, faults_.empty() ? ".kept" : ".bad");
    faults_.clear();
    if (state_) task_.on_set_aside();
    state_ = nullptr;
  }

  const Assignment& work_;
  TestPlan::Origin origin_;
  std::string mark_;  // this assignment's, in a label
  Task& task_;
  const Outboxes& outboxes_;
  EventSink& events_;
  std::shared_ptr<const TestState> state_;
  std::vector<std::string> faults_;
  bool is_recorded_ = false;
  bool is_anothers_ = false;
};

}  // namespace lehmer
