// The checkpoint files of one test: the newest, the generation before it, the last that passed the
// Jacobi or Gerbicz check, and a prime's evidence.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "work/test_state.hpp"

namespace lehmer {

class CheckpointStore {
 public:
  CheckpointStore(const std::filesystem::path& folder, Exponent exponent,
                  TestKind kind = TestKind::ll);

  [[nodiscard]] const std::filesystem::path& newest_file() const { return newest_; }

  // The newest sound state, or nothing if the test has no checkpoint. Damaged files ahead of that
  // state are set aside. If none is sound, throws CheckpointError and changes nothing.
  std::optional<TestState> load(const Warn& warn);

  // The same for an onlooker, while the test may be running: it changes and reports nothing.
  [[nodiscard]] std::optional<TestState> peek() const;

  // Every sound state, the evidence too. Changes and reports nothing.
  [[nodiscard]] std::vector<TestState> all_states() const;

  // Writes, syncs, then renames, so that a crash at any moment leaves a sound generation.
  // Throws FileError.
  void save(const TestState& state);

  // These may run beside `save`, and throw FileError. The second returns the file of `decisive`.
  void save_verified(const TestState& state) const;
  [[nodiscard]] std::filesystem::path save_evidence(const TestState& decisive,
                                                    const TestState& earlier) const;

  // Except for the evidence.
  void remove_all();

 private:
  [[nodiscard]] std::vector<std::filesystem::path> newest_first() const {
    return {unfinished_, newest_, previous_, verified_};
  }
  [[nodiscard]] TestState read(const std::filesystem::path& file) const;
  void promote_unfinished(bool keep_newest);

  Exponent exponent_;
  TestKind kind_;
  std::filesystem::path newest_;
  std::filesystem::path previous_;
  std::filesystem::path unfinished_;
  std::filesystem::path verified_;
  std::filesystem::path evidence_;
  std::optional<std::uint32_t> newest_iteration_;  // if that file is known to be sound
};

// Renames a file to "<file>.bad", or to the first of ".bad2", ".bad3", ... that is free. Returns
// the words for what became of it.
std::string set_aside(const std::filesystem::path& file);

// `faults` are each a file's name and what is wrong with it.
CheckpointError none_is_sound(const std::vector<std::string>& faults);

}  // namespace lehmer
