// PRPLL's layout of files: its PRP saves, which a test can resume from, and the headers by which
// AutoPrimeNet's --prpll mode follows a test of any kind.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compat/peer_formats.hpp"

namespace lehmer {

// The <p>-<k><extension> of some folders, highest k first.
std::vector<fs::path> numbered_files(const std::vector<fs::path>& folders, Exponent exponent,
                                     std::string_view extension);

// The folder <p>/, with the saves and the proof points of a PRP test.
class PrpllPrpFiles {
 public:
  PrpllPrpFiles(const fs::path& folder, Exponent exponent);

  // Newest first, with any that were moved to the folder above.
  [[nodiscard]] std::vector<fs::path> saves() const;

  // Throws FileError or DamagedCheckpoint.
  [[nodiscard]] PrpllPrpSave read(const fs::path& save) const;

  [[nodiscard]] fs::path points_folder() const { return folder_ / "proof"; }
  [[nodiscard]] fs::path point_file(std::uint32_t iteration) const;

  // Those that are sound, and of this exponent.
  void remove_all() const;

 private:
  fs::path parent_;
  fs::path folder_;
  Exponent exponent_;
};

// lehmer-<p>/<p>-<k>.ll or .prp, and a line of gpuowl-<worker>.log. `block` is as for
// prpll_header. Throws FileError.
void write_prpll_progress(const fs::path& folder, const TestState& state,
                          std::optional<std::uint32_t> block, std::uint32_t worker,
                          const Warn& warn);
void remove_prpll_progress(const fs::path& folder, Exponent exponent);

// A prime's checkpoint in our own format, and a line in the log, under the names that
// AutoPrimeNet's alert attaches. Throws FileError.
enum class PrpllTest { ll, prp };
void write_prpll_evidence(const fs::path& folder, const TestState& state, PrpllTest test,
                          std::uint32_t worker, const Warn& warn);

}  // namespace lehmer
