// What proof a PRP test is to end with, and where its interim residues go.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "math/proof_points.hpp"

namespace lehmer {

// What the user has asked for. The rest is as the test began, or the default.
struct ProofWishes {
  static constexpr double default_disk_gb = 20;

  std::optional<ProofPower> power;
  std::optional<double> disk_gb;
  std::optional<std::filesystem::path> folder;
};

// Kept as M<p>.prp.plan, so that a test that resumes without its flags keeps its proof.
struct ProofPlan {
  // Nothing if the file is missing or not understood.
  static std::optional<ProofPlan> read(const std::filesystem::path& file);

  // Throws FileError.
  void write(const std::filesystem::path& file) const;

  bool operator==(const ProofPlan&) const = default;

  ProofPower power = 0;
  std::filesystem::path folder = ".";
};

// The interim residues, the middles and the proof itself.
std::uint64_t proof_disk_bytes(Exponent exponent, ProofPower power);

struct PowerChoice {
  ProofPower power;
  std::string limited_by{};  // a noun phrase, if the power is less than was wanted
};

// For a test at `iteration`, with `free_bytes` on the disk of its points. `earlier` is the power
// that the test has had so far.
PowerChoice choose_proof_power(Exponent exponent, std::uint32_t iteration,
                               const ProofWishes& wishes, std::optional<ProofPower> earlier,
                               std::uint64_t free_bytes);

}  // namespace lehmer
