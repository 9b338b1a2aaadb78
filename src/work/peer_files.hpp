// One LL test's files in other programs' formats: those that it can resume from, and those that it
// writes for AutoPrimeNet to read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "work/test_state.hpp"

namespace lehmer {

// Writes throw FileError.
class PeerFiles {
 public:
  struct Search {
    std::optional<TestState> state;  // the furthest sound one
    std::filesystem::path file;
    std::vector<std::string> faults;  // each names a file and the cause
  };

  PeerFiles(std::filesystem::path folder, Exponent exponent);

  // Looks at c<p>, t<p>, and <p>-<k>.ll here and in ll-<p>/. Changes nothing.
  [[nodiscard]] Search search() const;

  // The sound states of the same files.
  [[nodiscard]] std::vector<TestState> all_states() const;

  // Sets aside the files of this iteration and later ones, and tells `warn` of each.
  void set_aside_from(std::uint32_t iteration, const Warn& warn) const;

  // c<p>, for AutoPrimeNet's --cudalucas mode. It may replace the file that the test came from, so
  // `state` must be on the disk in our own format.
  void write_cudalucas(const TestState& state, std::uint32_t fft_length) const;

  void remove_all() const;

 private:
  using Visit = std::function<void(const std::filesystem::path&, TestState)>;

  // Visits the newest `most` sound files of each program, and returns the faults on the way.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<std::string> visit_files(std::size_t most, const Visit& visit) const;

  [[nodiscard]] std::filesystem::path named(const std::string& prefix) const;

  [[nodiscard]] std::vector<std::filesystem::path> ll_files() const;

  std::filesystem::path folder_;
  Exponent exponent_;
};

// <folder>/s<p>.<k>.<res64>: in CUDALucas's format for LL, or else as a checkpoint of ours, with
// the kind as a further suffix. Throws FileError.
void keep_checkpoint(const std::filesystem::path& folder, const TestState& state,
                     std::uint32_t fft_length);

}  // namespace lehmer
