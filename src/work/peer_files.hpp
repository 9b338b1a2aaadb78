// One test's files in other programs' formats: those that it can resume from, and those that it
// writes for AutoPrimeNet to read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "work/ll_state.hpp"

namespace lehmer {

// Writes throw FileError.
class PeerFiles {
 public:
  struct Search {
    std::optional<LlState> state;  // the furthest sound one
    std::filesystem::path file;
    std::vector<std::string> faults;  // each names a file and the cause
  };

  PeerFiles(std::filesystem::path folder, Exponent exponent);

  // Looks at c<p>, t<p>, and <p>-<k>.ll here and in ll-<p>/. Changes nothing.
  [[nodiscard]] Search search() const;

  // The sound states of the same files.
  [[nodiscard]] std::vector<LlState> all_states() const;

  // Sets aside the files of this iteration and later ones, and tells `warn` of each.
  void set_aside_from(std::uint32_t iteration, const Warn& warn) const;

  // c<p>, for AutoPrimeNet's --cudalucas mode. It may replace the file that the test came from, so
  // `state` must be on the disk in our own format.
  void write_cudalucas(const LlState& state, std::uint32_t fft_length) const;

  // lehmer-<p>/<p>-<k>.ll and a line of gpuowl-<worker>.log, for its --prpll mode.
  void write_prpll(const LlState& state, std::uint32_t worker) const;

  void remove_all() const;

 private:
  using Visit = std::function<void(const std::filesystem::path&, LlState)>;

  // Visits the newest `most` sound files of each program, and returns the faults on the way.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<std::string> visit_files(std::size_t most, const Visit& visit) const;

  [[nodiscard]] std::filesystem::path named(const std::string& prefix) const;

  // The <p>-<k>.ll of some folders, highest k first.
  [[nodiscard]] std::vector<std::filesystem::path> ll_files(
      const std::vector<std::filesystem::path>& folders) const;

  std::filesystem::path folder_;
  Exponent exponent_;
};

// <folder>/s<p>.<k>.<res64>, in CUDALucas's format. Throws FileError.
void keep_checkpoint(const std::filesystem::path& folder, const LlState& state,
                     std::uint32_t fft_length);

}  // namespace lehmer
