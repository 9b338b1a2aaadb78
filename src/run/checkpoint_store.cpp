#include "run/checkpoint_store.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

using Unusable = std::vector<std::pair<fs::path, std::string>>;  // files, and why

std::vector<std::string> faults_of(const Unusable& files) {
  std::vector<std::string> faults;
  faults.reserve(files.size());
  for (const auto& [file, cause] : files) faults.push_back(file.string() + ": " + cause);
  return faults;
}

OwnedFile as_checkpoint(const fs::path& file) { return {file, checkpoint_signature()}; }

}  // namespace

NoSoundCheckpoint::NoSoundCheckpoint(const std::vector<std::string>& faults)
    : CheckpointError(
          fmt::format("no checkpoint is sound. {}. Nothing was deleted; restore a copy, or move "
                      "them away to go on without them",
                      fmt::join(faults, ". "))) {}

std::string checkpoint_extension(const Kind& kind) { return lower_case(kind.name) + ".ckpt"; }

void keep_checkpoint(const fs::path& folder, const TestState& state, const std::string& suffix,
                     std::string_view bytes, Decode decode, const Warn& warn) {
  std::error_code reported_by_the_write;
  create_directories(folder, reported_by_the_write);
  const auto name = fmt::format("s{}.{}.{}{}", state.exponent(), state.iteration,
                                res64_text(state.res64()), suffix);
  const OwnedFile file(folder / name, max_checkpoint_bytes(state.spec()), [&](auto found) {
    return decode(found, state.spec()).iteration == state.iteration;
  });
  if (!file.is_recognized()) file.replace(bytes, warn);  // another run's is as good
}

CheckpointStore::CheckpointStore(const fs::path& folder, const TestSpec& test, Warn warn)
    : test_(test),
      newest_((folder / fmt::format("M{}.{}", test.exponent, checkpoint_extension(*test.kind)))
                  .lexically_normal()),
      previous_(with_suffix(newest_, ".old")),
      unfinished_(with_suffix(newest_, ".new")),
      verified_(with_suffix(newest_, ".good")),
      evidence_(fs::path(newest_).replace_extension(".prime")),
      warn_(std::move(warn)) {}

// The files behind the newest sound one are read too, since saves will replace them.
CheckpointStore::Found CheckpointStore::load() {
  Found found;
  fs::path source;
  Unusable unusable;
  for (const fs::path& file : newest_first()) {
    if (!is_regular_file(file)) continue;
    try {
      const auto bytes = read_file(file, max_checkpoint_bytes(test_) + 1);
      TestState state = decode_checkpoint(bytes, test_);
      if (found.state) continue;
      label = label_of_checkpoint(bytes);
      found.state = std::move(state);
      source = file;
    } catch (const DamagedCheckpoint& cause) {
      // A save that was cut short is no loss.
      if (file != unfinished_) unusable.emplace_back(file, cause.what());
    } catch (const CheckpointError& cause) {
      if (!found.state) {
        throw CheckpointError("cannot resume from " + file.string() + ": " + cause.what());
      }
      unusable.emplace_back(file, cause.what());
    } catch (const FileError& cause) {
      if (!found.state) throw;
      unusable.emplace_back(file, cause.what());
    }
  }
  if (!found.state) return {std::nullopt, faults_of(unusable)};
  for (const auto& [file, cause] : unusable) {
    warn_(fmt::format("{} is damaged: {}. {}, and the test goes on from {}", file.string(), cause,
                      set_aside(file), source.string()));
  }
  try {
    if (source == unfinished_) {
      promote_unfinished(true);
      source = newest_;
    }
    if (source == newest_) newest_iteration_ = found.state->iteration;
  } catch (const FileError& cause) {
    warn_(cause.what());
  }
  return found;
}

std::optional<TestState> CheckpointStore::peek(CheckpointLabel* its_label) const {
  for (const fs::path& file : newest_first()) {
    try {
      const auto bytes = read_file(file, max_checkpoint_bytes(test_) + 1);
      TestState state = decode_checkpoint(bytes, test_);
      if (its_label != nullptr) *its_label = label_of_checkpoint(bytes);
      return state;
    } catch (const Error&) {
      continue;  // absent, damaged, or being written
    }
  }
  return std::nullopt;
}

bool CheckpointStore::has_any_file() const {
  return std::ranges::any_of(newest_first(), [](const fs::path& file) { return exists(file); });
}

std::vector<TestState> CheckpointStore::all_states() const {
  std::vector<TestState> states;
  std::vector<fs::path> files{verified_, newest_, previous_};
  for (int set = 1; exists(evidence_file(set)); ++set) files.push_back(evidence_file(set));
  for (const fs::path& file : files) {
    try {
      states.push_back(read(file));
    } catch (const Error&) {
      continue;
    }
  }
  return states;
}

void CheckpointStore::save(const TestState& state) {
  const auto bytes = encode_checkpoint(state, label);
  const OwnedFile unfinished = as_checkpoint(unfinished_);
  unfinished.make_way(warn_);
  unfinished.remove();
  create_synced(unfinished_, bytes, {newest_});
  // A state that is saved again, to count an error, must not push out the generation before it.
  promote_unfinished(newest_iteration_ && *newest_iteration_ < state.iteration);
  newest_iteration_ = state.iteration;
}

void CheckpointStore::save_verified(const TestState& state) const {
  as_checkpoint(verified_).replace(encode_checkpoint(state, label), warn_);
}

// A run that resumes comes here again, and finds its own set.
fs::path CheckpointStore::save_evidence(const TestState& decisive, const TestState& earlier) const {
  const auto is_this_run = [&](std::string_view bytes) {
    const TestState kept = decode_checkpoint(bytes, test_);
    return kept.shift == decisive.shift && kept.residue == decisive.residue;
  };
  for (int set = 1;; ++set) {
    auto file = evidence_file(set);
    const auto before = with_suffix(file, ".old");
    if (!exists(file) && !exists(before)) {
      replace_own_file(file, encode_checkpoint(decisive));
    } else if (!OwnedFile(file, max_checkpoint_bytes(test_), is_this_run).is_recognized()) {
      continue;
    }
    if (earlier.iteration != 0 && earlier.iteration < decisive.iteration && !exists(before)) {
      replace_own_file(before, encode_checkpoint(earlier));
    }
    return file;
  }
}

// Oldest first: what a crash leaves behind is then still the newest state.
void CheckpointStore::remove_all() {
  newest_iteration_.reset();
  for (const fs::path& file : {verified_, previous_, newest_, unfinished_}) {
    as_checkpoint(file).remove();
  }
}

void CheckpointStore::set_all_aside(const std::string& why, const std::string& suffix) {
  newest_iteration_.reset();
  for (const fs::path& file : {verified_, previous_, newest_, unfinished_}) {
    if (!is_regular_file(file)) continue;
    warn_(fmt::format("{} {}. {}", file.string(), why, set_aside(file, suffix)));
    if (exists(file)) throw FileError("cannot move " + file.string() + " out of the way");
  }
}

fs::path CheckpointStore::evidence_file(int set) const {
  return set == 1 ? evidence_ : with_suffix(evidence_, std::to_string(set));
}

TestState CheckpointStore::read(const fs::path& file) const {
  return decode_checkpoint(read_file(file, max_checkpoint_bytes(test_) + 1), test_);
}

void CheckpointStore::promote_unfinished(bool keep_newest) {
  std::error_code absent;
  as_checkpoint(newest_).make_way(warn_);
  if (keep_newest && exists(newest_, absent)) {
    as_checkpoint(previous_).make_way(warn_);
    platform::rename_synced(newest_, previous_);
  }
  platform::rename_synced(unfinished_, newest_);
}

}  // namespace lehmer
