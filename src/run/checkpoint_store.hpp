// The checkpoint files of one test: the newest, the generation before it, the last that passed the
// slow check, and a prime's evidence.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/owned_file.hpp"
#include "run/checkpoint_format.hpp"

namespace lehmer {

struct NoSoundCheckpoint : CheckpointError {
  // `faults` are each a file's name and what is wrong with it.
  explicit NoSoundCheckpoint(const std::vector<std::string>& faults);
};

// What other programs' files hold of a test.
struct PeerSearch {
  std::optional<TestState> state;  // the sound one of the most worth
  fs::path file;
  std::vector<std::string> faults;    // each names a file and the cause
  std::vector<std::string> warnings;  // about sound files that are passed over
};

// What the names of a kind's checkpoints end in.
std::string checkpoint_extension(const Kind& kind);

// Writes <folder>/s<p>.<k>.<res64><suffix>, in any program's format. Throws FileError.
using Decode = TestState (*)(std::string_view bytes, const TestSpec& test);
void keep_checkpoint(const fs::path& folder, const TestState& state, const std::string& suffix,
                     std::string_view bytes, Decode decode, const Warn& warn);

class CheckpointStore {
 public:
  // `warn` hears of files that are set aside.
  CheckpointStore(
      const fs::path& folder, const TestSpec& test, Warn warn = [](const std::string& /*text*/) {});

  [[nodiscard]] const fs::path& newest_file() const { return newest_; }

  struct Found {
    std::optional<TestState> state;
    std::vector<std::string> faults{};  // of every file, if none is sound; then nothing has changed
  };

  // The newest sound state. With one, all files that cannot be used are set aside. Throws
  // CheckpointError if a newer file is sound, but not for this test.
  Found load();

  // That of the state that was loaded. Every save bears it.
  CheckpointLabel label;

  // The same for an onlooker, while the test may be running: it changes and reports nothing.
  [[nodiscard]] std::optional<TestState> peek(CheckpointLabel* its_label = nullptr) const;
  [[nodiscard]] bool has_any_file() const;

  // Every sound state, the evidence too. Changes and reports nothing.
  [[nodiscard]] std::vector<TestState> all_states() const;

  // Writes, syncs, then renames, so that a crash at any moment leaves a sound generation.
  // Throws FileError.
  void save(const TestState& state);

  // These may run beside `save`, and throw FileError. The second returns the file of `decisive`,
  // and leaves the evidence of other runs as it is.
  void save_verified(const TestState& state) const;
  [[nodiscard]] fs::path save_evidence(const TestState& decisive, const TestState& earlier) const;

  // Both leave the evidence. The second is for files that may yet be of use to somebody.
  void remove_all();
  void set_all_aside(const std::string& why, const std::string& suffix);

 private:
  [[nodiscard]] std::vector<fs::path> newest_first() const {
    return {unfinished_, newest_, previous_, verified_};
  }
  [[nodiscard]] TestState read(const fs::path& file) const;
  [[nodiscard]] fs::path evidence_file(int set) const;
  void promote_unfinished(bool keep_newest);

  TestSpec test_;
  fs::path newest_;
  fs::path previous_;
  fs::path unfinished_;
  fs::path verified_;
  fs::path evidence_;
  Warn warn_;
  std::optional<std::uint32_t> newest_iteration_;  // if that file is known to be sound
};

}  // namespace lehmer
