#include "run/saved_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hashes.hpp"
#include "compat/foreign_saves.hpp"
#include "compat/prpll_files.hpp"

namespace lehmer {
namespace {

constexpr std::string_view mark_of_an_id = "id-";

// A checkpoint may be passed around, so it has a digest and not the ID.
std::string mark_of(const Assignment& work) {
  const auto digest = sha3_256(fmt::format("{},{},{}", work.aid, product_of(work.factors).get_str(),
                                           static_cast<int>(work.residue_type)));
  return fmt::format("{}{}", work.aid.empty() ? "line-" : mark_of_an_id,
                     hex_text(digest.substr(0, 8)));
}

}  // namespace

SavedTest::SavedTest(const Assignment& work, Origin origin, const std::optional<Assignment>& line,
                     Task& task, const Outboxes& outboxes, Console& console)
    : checkpoints(".", work.exponent, work.kind, warn_on(console)),
      work_(work),
      origin_(origin),
      mark_(origin == Origin::queue ? mark_of(work) : ""),
      task_(task),
      outboxes_(outboxes),
      console_(console) {
  auto [state, faults] = checkpoints.load();
  if (state) state_ = std::make_shared<const TestState>(std::move(*state));
  faults_ = std::move(faults);
  CheckpointLabel& label = checkpoints.label;
  if (state_ && line && label.assignment.empty() && !label.is_recorded) {
    label.assignment = mark_of(*line);
  }
  is_anothers_ = origin == Origin::command_line && !label.assignment.empty() && !label.is_recorded;
  settle(CheckpointLabel(label));
  if (!is_anothers_) label = {mark_, is_recorded_ && label.is_recorded};
}

void SavedTest::settle(const CheckpointLabel& found) {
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
void SavedTest::settle_finished(const CheckpointLabel& found) {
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
    console_.notice(fmt::format("Clearing {}, whose result has been recorded.",
                                checkpoints.newest_file().string()));
    discard();
  } else if (!is_this_lines && found.assignment.starts_with(mark_of_an_id)) {
    set_aside("holds the finished test of another assignment");
  }
}

// The user may have gone back to the other program for a while.
SavedTest::Start SavedTest::choose_start(const Workbench& bench) {
  auto peer = task_.search_peers(state_ ? state_->iteration : 0, bench);
  if (!state_ && !peer.state && !(faults_.empty() && peer.faults.empty())) {
    faults_.insert(faults_.end(), peer.faults.begin(), peer.faults.end());
    throw NoSoundCheckpoint(faults_);
  }
  if (!faults_.empty()) set_aside("is damaged");
  for (const auto& fault : peer.faults) console_.warn_once("passing over " + fault);
  name_foreign_saves();
  if (!peer.state || is_recorded_) return {state_};

  if (state_ && worth_of(*peer.state) <= worth_of(*state_)) {
    if (peer.state->iteration > state_->iteration) {
      console_.warn(fmt::format(
          "passing over {}, which is only a little further: a test with shift 0 may not count as a "
          "double check",
          peer.file.string()));
    }
    return {state_};
  }
  if (state_) {
    peer.state->errors = state_->errors;
    peer.state->min_fft_length = state_->min_fft_length;
  }
  return {std::make_shared<const TestState>(std::move(*peer.state)), peer.file};
}

void SavedTest::name_foreign_saves() const {
  for (const auto& [file, writer] : foreign_saves(".", work_)) {
    console_.warn_once(fmt::format(
        "{} looks like a save of M{} from {}. This test cannot go on from it, and leaves it alone",
        file.string(), work_.exponent, writer));
  }
}

void SavedTest::note_recorded(std::shared_ptr<const TestState> finished) {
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

void SavedTest::remove_files() {
  if (!is_anothers_) return discard();
  if (origin_ == Origin::queue) return;
  console_.notice(fmt::format(
      "Keeping {}: it is an assignment's, which gets its result when lehmer runs its work file.",
      checkpoints.newest_file().string()));
}

void SavedTest::discard() {
  const bool may_be_prime = !state_ || !state_->finished() || state_->proves_prime();
  task_.remove_files(may_be_prime ? Task::Peers::keep : Task::Peers::remove);
  remove_prpll_progress(".", work_.exponent);
  checkpoints.remove_all();
  state_ = nullptr;
}

void SavedTest::set_aside(const std::string& why) {
  checkpoints.set_all_aside(why, faults_.empty() ? ".kept" : ".bad");
  faults_.clear();
  // Its copy would bring the same run back.
  if (state_ && work_.kind == TestKind::ll) PeerFiles(".", work_.exponent).withdraw_progress();
  state_ = nullptr;
}

}  // namespace lehmer
