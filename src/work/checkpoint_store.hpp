// The checkpoint files of one test: the newest, and the generation before it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "work/ll_state.hpp"

namespace lehmer {

class CheckpointStore {
 public:
  using Warn = std::function<void(const std::string&)>;

  CheckpointStore(const std::filesystem::path& folder, Exponent exponent);

  [[nodiscard]] const std::filesystem::path& newest_file() const { return newest_; }

  // The newest sound state, or nothing if the test has no checkpoint. Damaged files ahead of that
  // state are set aside. If none is sound, throws CheckpointError and changes nothing.
  std::optional<LlState> load(const Warn& warn);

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
