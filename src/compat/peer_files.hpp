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
#include "base/owned_file.hpp"
#include "run/state.hpp"

namespace lehmer {

// What a state is worth, in iterations. PrimeNet may not take an LL test without a shift for a
// double check, so such a state counts for a twentieth of the test less.
std::int64_t worth_of(const TestState& state);

// Writes throw FileError.
class PeerFiles {
 public:
  struct Search {
    std::optional<TestState> state;  // the sound one of the most worth
    std::filesystem::path file;
    std::vector<std::string> faults;  // each names a file and the cause
  };

  PeerFiles(std::filesystem::path folder, Exponent exponent);

  // Looks at c<p>, t<p>, and <p>-<k>.ll here, in ll-<p>/ and in <p>/. Changes nothing.
  [[nodiscard]] Search search() const;

  // The sound states of the same files.
  [[nodiscard]] std::vector<TestState> all_states() const;

  // Sets aside the files of this iteration and later ones, and tells `warn` of each.
  void set_aside_from(std::uint32_t iteration, const Warn& warn) const;

  // c<p>, for AutoPrimeNet's --cudalucas mode, once `state` is on the disk in our own format.
  // CUDALucas's own becomes c<p>.orig. A file that is neither is left, and that throws.
  void write_cudalucas(const TestState& state, std::uint32_t fft_length) const;

  // Removes our c<p>, and puts CUDALucas's back.
  void withdraw_progress() const;

  // Those that are sound saves of this exponent.
  void remove_all() const;

 private:
  using Visit = std::function<void(const std::filesystem::path&, TestState)>;

  // Visits the newest `most` sound files of each program, and returns the faults on the way.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<std::string> visit_files(std::size_t most, const Visit& visit) const;

  using Decode = TestState (*)(std::string_view, Exponent);
  [[nodiscard]] OwnedFile as_save(const std::filesystem::path& file, Decode decode) const;
  [[nodiscard]] OwnedFile progress_copy() const;

  [[nodiscard]] std::filesystem::path named(const std::string& prefix) const;

  [[nodiscard]] std::vector<std::filesystem::path> ll_files() const;

  std::filesystem::path folder_;
  Exponent exponent_;
};

// <folder>/s<p>.<k>.<res64>: in CUDALucas's format for LL, or else as a checkpoint of ours, with
// the kind as a further suffix. Throws FileError.
void keep_checkpoint(const std::filesystem::path& folder, const TestState& state,
                     std::uint32_t fft_length, const Warn& warn);

}  // namespace lehmer
