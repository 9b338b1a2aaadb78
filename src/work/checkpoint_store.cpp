#include "work/checkpoint_store.hpp"

#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "base/files.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_format.hpp"

namespace lehmer {

namespace fs = std::filesystem;

std::string set_aside(const fs::path& file) {
  auto target = with_suffix(file, ".bad");
  std::error_code absent;
  for (int i = 2; exists(target, absent); ++i)
    target = with_suffix(file, ".bad" + std::to_string(i));
  try {
    platform::rename_synced(file, target);
  } catch (const FileError& cause) {
    return std::string("It stays (") + cause.what() + ")";
  }
  return "It is now " + target.string();
}

CheckpointError none_is_sound(const std::vector<std::string>& faults) {
  return CheckpointError{
      fmt::format("no checkpoint is sound. {}. Nothing was deleted; restore a copy, or move them "
                  "away to go on without them",
                  fmt::join(faults, ". "))};
}

CheckpointStore::CheckpointStore(const fs::path& folder, Exponent exponent, TestKind kind)
    : exponent_(exponent),
      kind_(kind),
      newest_((folder / fmt::format("M{}.{}.ckpt", exponent, lower_case(kind_name(kind))))
                  .lexically_normal()),
      previous_(with_suffix(newest_, ".old")),
      unfinished_(with_suffix(newest_, ".new")),
      verified_(with_suffix(newest_, ".good")),
      evidence_(fs::path(newest_).replace_extension(".prime")) {}

std::optional<TestState> CheckpointStore::load(const Warn& warn) {
  std::vector<std::pair<fs::path, std::string>> damaged;
  for (const fs::path& file : newest_first()) {
    if (!is_regular_file(file)) continue;
    std::optional<TestState> state;
    try {
      state = read(file);
    } catch (const DamagedCheckpoint& cause) {
      // A save that was cut short is no loss.
      if (file != unfinished_) damaged.emplace_back(file, cause.what());
      continue;
    } catch (const CheckpointError& cause) {
      throw CheckpointError("cannot resume from " + file.string() + ": " + cause.what());
    }
    for (const auto& [bad_file, cause] : damaged) {
      warn(bad_file.string() + " is damaged: " + cause + ". " + set_aside(bad_file) +
           ", and the checkpoint before it is used");
    }
    try {
      if (file == unfinished_) promote_unfinished(true);
      if (file == unfinished_ || file == newest_) newest_iteration_ = state->iteration;
    } catch (const FileError& cause) {
      warn(cause.what());
    }
    return state;
  }
  if (damaged.empty()) return std::nullopt;

  std::vector<std::string> faults;
  faults.reserve(damaged.size());
  for (const auto& [file, cause] : damaged) faults.push_back(file.string() + ": " + cause);
  throw none_is_sound(faults);
}

std::optional<TestState> CheckpointStore::peek() const {
  for (const fs::path& file : newest_first()) {
    try {
      return read(file);
    } catch (const Error&) {
      continue;  // absent, damaged, or being written
    }
  }
  return std::nullopt;
}

std::vector<TestState> CheckpointStore::all_states() const {
  std::vector<TestState> states;
  for (const fs::path& file : {verified_, newest_, previous_, evidence_}) {
    try {
      states.push_back(read(file));
    } catch (const Error&) {
      continue;
    }
  }
  return states;
}

void CheckpointStore::save(const TestState& state) {
  try {
    write_synced(unfinished_, encode_checkpoint(state));
  } catch (const FileError&) {
    std::error_code ignored;
    if (is_regular_file(unfinished_, ignored)) fs::remove(unfinished_, ignored);
    throw;
  }
  // A state that is saved again, to count an error, must not push out the generation before it.
  promote_unfinished(newest_iteration_ && *newest_iteration_ < state.iteration);
  newest_iteration_ = state.iteration;
}

void CheckpointStore::save_verified(const TestState& state) const {
  replace_own_file(verified_, encode_checkpoint(state));
}

fs::path CheckpointStore::save_evidence(const TestState& decisive, const TestState& earlier) const {
  if (earlier.iteration != 0 && earlier.iteration < decisive.iteration) {
    replace_own_file(with_suffix(evidence_, ".old"), encode_checkpoint(earlier));
  }
  replace_own_file(evidence_, encode_checkpoint(decisive));
  return evidence_;
}

// Oldest first: what a crash leaves behind is then still the newest state.
void CheckpointStore::remove_all() {
  newest_iteration_.reset();
  std::error_code ignored;
  for (const fs::path& file :
       {with_suffix(verified_, ".new"), verified_, previous_, newest_, unfinished_}) {
    fs::remove(file, ignored);
  }
}

TestState CheckpointStore::read(const fs::path& file) const {
  return decode_checkpoint(read_file(file, max_checkpoint_bytes(exponent_, kind_) + 1), exponent_,
                           kind_);
}

void CheckpointStore::promote_unfinished(bool keep_newest) {
  std::error_code absent;
  if (keep_newest && exists(newest_, absent)) platform::rename_synced(newest_, previous_);
  platform::rename_synced(unfinished_, newest_);
}

}  // namespace lehmer
