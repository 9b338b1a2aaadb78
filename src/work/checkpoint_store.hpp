// The checkpoint files of one test: the newest, and the generation before it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "work/ll_state.hpp"

namespace lehmer {

class CheckpointStore {
 public:
  CheckpointStore(const std::filesystem::path& folder, Exponent exponent);

  [[nodiscard]] const std::filesystem::path& newest_file() const { return newest_; }

  // The newest sound state, or nothing if the test has no checkpoint. Damaged files ahead of that
  // state are set aside. If none is sound, throws CheckpointError and changes nothing.
  std::optional<LlState> load(const Warn& warn);

  // The same for an onlooker, while the test may be running: it changes and reports nothing.
  [[nodiscard]] std::optional<LlState> peek() const;

  // Writes, syncs, then renames, so that a crash at any moment leaves a sound generation.
  // Throws FileError.
  void save(const LlState& state);

  void remove_all();

 private:
  [[nodiscard]] LlState read(const std::filesystem::path& file) const;
  void promote_unfinished();

  Exponent exponent_;
  std::filesystem::path newest_;
  std::filesystem::path previous_;
  std::filesystem::path unfinished_;
};

}  // namespace lehmer
