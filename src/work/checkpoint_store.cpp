#include "work/checkpoint_store.hpp"

#include <utility>
#include <vector>

#include "base/files.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_format.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

// Returns the new name, which no earlier casualty has.
fs::path set_aside(const fs::path& file) {
  auto target = with_suffix(file, ".bad");
  for (int i = 2; exists(target); ++i) target = with_suffix(file, ".bad" + std::to_string(i));
  platform::rename_synced(file, target);
  return target;
}

}  // namespace

CheckpointStore::CheckpointStore(const fs::path& folder, Exponent exponent)
    : exponent_(exponent),
      newest_((folder / ("M" + std::to_string(exponent) + ".ll.ckpt")).lexically_normal()),
      previous_(with_suffix(newest_, ".old")),
      unfinished_(with_suffix(newest_, ".new")) {}

std::optional<LlState> CheckpointStore::load(const Warn& warn) {
  std::vector<std::pair<fs::path, std::string>> damaged;
  for (const fs::path& file : {unfinished_, newest_, previous_}) {
    if (!is_regular_file(file)) continue;
    std::optional<LlState> state;
    try {
      state = read(file);
    } catch (const DamagedCheckpoint& cause) {
      // A save that was cut short is no loss.
      if (file != unfinished_) damaged.emplace_back(file, cause.what());
      continue;
    } catch (const CheckpointError& cause) {
      throw CheckpointError("cannot resume from " + file.string() + ": " + cause.what());
    }
    if (file == unfinished_) promote_unfinished();
    for (const auto& [bad_file, cause] : damaged) {
      warn(bad_file.string() + " is damaged: " + cause + ". It is now " +
           set_aside(bad_file).string() + ", and the checkpoint before it is used");
    }
    return state;
  }
  if (damaged.empty()) return std::nullopt;

  std::string message = "no checkpoint is sound. ";
  for (const auto& [file, cause] : damaged) message += file.string() + ": " + cause + ". ";
  throw CheckpointError(message + "Nothing was deleted; restore a copy, or move them away to " +
                        "start the test again");
}

std::optional<LlState> CheckpointStore::peek() const {
  for (const fs::path& file : {unfinished_, newest_, previous_}) {
    try {
      return read(file);
    } catch (const Error&) {
      continue;  // absent, damaged, or being written
    }
  }
  return std::nullopt;
}

void CheckpointStore::save(const LlState& state) {
  try {
    write_synced(unfinished_, encode_checkpoint(state));
  } catch (const FileError&) {
    std::error_code ignored;
    if (is_regular_file(unfinished_, ignored)) fs::remove(unfinished_, ignored);
    throw;
  }
  promote_unfinished();
}

// Oldest first: what a crash leaves behind is then still the newest state.
void CheckpointStore::remove_all() {
  std::error_code ignored;
  for (const fs::path& file : {previous_, newest_, unfinished_}) fs::remove(file, ignored);
}

LlState CheckpointStore::read(const fs::path& file) const {
  return decode_checkpoint(read_file(file, max_checkpoint_bytes(exponent_) + 1), exponent_);
}

void CheckpointStore::promote_unfinished() {
  std::error_code absent;
  if (exists(newest_, absent)) platform::rename_synced(newest_, previous_);
  platform::rename_synced(unfinished_, newest_);
}

}  // namespace lehmer
