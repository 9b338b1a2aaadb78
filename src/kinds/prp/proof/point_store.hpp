// The folder M<p>.points, with the residues that a proof is built from, and what a build that was
// stopped has made of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/owned_file.hpp"
#include "compat/prpll_files.hpp"
#include "kinds/prp/proof/points.hpp"

namespace lehmer {

// An unshifted residue, and the iteration or count that it belongs to.
struct NumberedResidue {
  bool operator==(const NumberedResidue&) const = default;

  Residue residue;
  std::uint32_t number;
};

// As docs/formats.md describes it. The second throws DamagedCheckpoint.
std::string encode_residue_file(const NumberedResidue& content);
NumberedResidue decode_residue_file(std::string_view bytes, Exponent exponent);

// Writes throw FileError. A relative `proof_folder` starts in `test_folder`, and points that PRPLL
// left there stand in for missing ones.
class PointStore {
 public:
  PointStore(
      const fs::path& proof_folder, const fs::path& test_folder, Exponent exponent,
      Warn warn = [](const std::string& /*text*/) {});

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  // No write does this: while the folder's disk is away, it would land on the one beneath.
  void create_folder() const;

  [[nodiscard]] bool is_within_reach() const;

  [[nodiscard]] std::uint64_t bytes_on_disk() const;

  // A write that fails leaves no older copy behind, since that may be what a failed check ruled
  // out.
  void write_point(std::uint32_t iteration, const Residue& residue) const;

  // Throws a CheckpointError that names the file and the cause.
  [[nodiscard]] Residue read_point(std::uint32_t iteration) const;

  // The points of a level, up to `iteration`, that have no file. None if the level has its middle.
  [[nodiscard]] std::vector<std::uint32_t> missing(ProofPower level, std::uint32_t iteration) const;

  // The most, up to `wanted`, for which no point up to `iteration` is missing.
  [[nodiscard]] ProofPower power_at_hand(ProofPower wanted, std::uint32_t iteration) const;

  // The highest level that has a point on the disk, or 0.
  [[nodiscard]] ProofPower highest_level() const;

  void remove_level(ProofPower level) const;

  // The middles, and the state of a verification. Nothing is read from a damaged file.
  void write_work(const std::string& name, const NumberedResidue& content) const;
  [[nodiscard]] std::optional<NumberedResidue> read_work(const std::string& name) const;

  void remove_points() const;
  void remove_work() const;

 private:
  [[nodiscard]] fs::path point_file(std::uint32_t iteration) const;
  [[nodiscard]] bool has_point(std::uint32_t iteration) const;
  [[nodiscard]] OwnedFile as_residue(const fs::path& file) const;
  void remove_files(bool (*is_chosen)(std::string_view name)) const;
  [[nodiscard]] std::string bytes_of(const fs::path& file) const;

  fs::path folder_;
  PrpllPrpFiles prpll_;
  Exponent exponent_;
  Warn warn_;
};

// The name of the middle of a level, for read_work.
inline std::string middle_name(ProofPower level) { return "middle-" + std::to_string(level); }

}  // namespace lehmer
