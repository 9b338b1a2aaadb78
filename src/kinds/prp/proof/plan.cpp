#include "kinds/prp/proof/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "math/residue.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

constexpr std::string_view plan_magic = "lehmer-proof-plan 1\t";

// With the test's checkpoints, and in the whole blocks that files take.
double room_needed(Exponent exponent, ProofPower power) {
  constexpr double block_bytes = 4096;
  constexpr double residues_in_checkpoints = 8;
  const auto residue = static_cast<double>(Residue::byte_count(exponent));
  const double residues = static_cast<double>(proof_disk_bytes(exponent, power)) / residue;
  return (residues + residues_in_checkpoints) * block_bytes *
         (1 + std::floor(residue / block_bytes));
}

}  // namespace

// The folder is all that follows the second tab, less the last line end: a name may hold anything.
std::optional<ProofPlan> ProofPlan::read(const fs::path& file) {
  try {
    const auto text = read_file(file, 1 << 16);
    const auto tab = text.find('\t', plan_magic.size());
    if (!text.starts_with(plan_magic) || !text.ends_with('\n') || tab == std::string::npos) {
      return std::nullopt;
    }
    const auto power =
        parse_number<ProofPower>(text.substr(plan_magic.size(), tab - plan_magic.size()));
    if (!power || *power > max_proof_power) return std::nullopt;
    return ProofPlan{*power, path_from(text.substr(tab + 1, text.size() - tab - 2))};
  } catch (const FileError&) {
    return std::nullopt;
  }
}

OwnedFile ProofPlan::file_of(const fs::path& folder, Exponent exponent) {
  return {(folder / fmt::format("M{}.prp.plan", exponent)).lexically_normal(),
          std::string(plan_magic)};
}

std::map<Exponent, ProofPlan> ProofPlan::all_in(const fs::path& folder) {
  std::map<Exponent, ProofPlan> plans;
  for (const fs::path& file : files_in(folder)) {
    const auto name = file.filename().string();
    const auto exponent = parse_number<Exponent>(leading_digits(std::string_view(name).substr(1)));
    if (!exponent || *exponent < 2 || file != file_of(folder, *exponent).path()) continue;
    if (const auto plan = read(file)) plans.emplace(*exponent, *plan);
  }
  return plans;
}

std::string ProofPlan::text() const {
  return fmt::format("{}{}\t{}\n", plan_magic, power, folder.string());
}

std::uint64_t proof_disk_bytes(Exponent exponent, ProofPower power) {
  return ((std::uint64_t{1} << power) + 2 * power + 1) * Residue::byte_count(exponent);
}

// A quarter of the free space is left to whatever else uses the disk.
ProofRoom ProofRoom::of(const fs::path& test_folder, const fs::path& proof_folder,
                        Exponent exponent, std::size_t workers) {
  const auto held = [&](const fs::path& folder, Exponent by) {
    return static_cast<double>(PointStore(folder, test_folder, by).bytes_on_disk());
  };
  std::error_code unknown;  // which gives the largest number
  double room = 0.75 * static_cast<double>(space(proof_folder, unknown).available) +
                held(proof_folder, exponent);
  for (const auto& [other, plan] : ProofPlan::all_in(test_folder)) {
    if (other == exponent || plan.power == 0) continue;
    if (!platform::share_a_disk(test_folder / plan.folder, proof_folder)) continue;
    room -= std::max(room_needed(other, plan.power) - held(plan.folder, other), 0.0);
    if (workers > 1) --workers;
  }
  room = std::max(room, 0.0);
  return {room / static_cast<double>(workers), room};
}

PowerChoice choose_proof_power(Exponent exponent, const ProofWishes& wishes,
                               std::optional<ProofPower> earlier, ProofRoom room) {
  const ProofPower usual = wishes.server_power.value_or(default_proof_power(exponent));
  PowerChoice choice{wishes.power.value_or(earlier.value_or(usual))};
  const auto lower_until = [&](auto fits, const std::string& limit) {
    for (; choice.power > 0 && !fits(choice.power); --choice.power) choice.limited_by = limit;
  };
  const auto bytes = [&](ProofPower power) {
    return static_cast<double>(proof_disk_bytes(exponent, power));
  };
  lower_until([&](ProofPower power) { return power <= highest_proof_power(exponent); },
              "so small an exponent");

  // The default budget does not undo a larger one that the test began with, nor the server's word.
  const double budget = 1e9 * wishes.disk_gb.value_or(ProofWishes::default_disk_gb);
  const ProofPower granted =
      wishes.disk_gb ? 0 : std::max(earlier, wishes.server_power).value_or(0);
  lower_until([&](ProofPower power) { return power <= granted || bytes(power) <= budget; },
              fmt::format("the budget of {} (--proof-disk)", size_text(budget)));

  // A test that has begun keeps its power, and waits for room if it must.
  const auto fits_in = [&](ProofPower power, double bytes_free) {
    return power <= earlier.value_or(0) || room_needed(exponent, power) <= bytes_free;
  };
  lower_until([&](ProofPower power) { return power == 1 || fits_in(power, room.share); },
              fmt::format("its share of the free space, {}", size_text(room.share)));
  if (!fits_in(choice.power, room.most)) {
    throw FileError(fmt::format(
        "the disk has no room for a proof of M{}: the least takes {}, and {} is left for it. Make "
        "room, or give --proof-dir, or --proof-power 0 for no proof",
        exponent, size_text(room_needed(exponent, 1)), size_text(room.most)));
  }
  return choice;
}

}  // namespace lehmer
