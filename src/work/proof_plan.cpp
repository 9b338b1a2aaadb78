#include "work/proof_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "math/residue.hpp"

namespace lehmer {
namespace {

constexpr std::string_view plan_magic = "lehmer-proof-plan 1\t";

}  // namespace

// The folder is all that follows the second tab, less the last line end: a name may hold anything.
std::optional<ProofPlan> ProofPlan::read(const std::filesystem::path& file) {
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

void ProofPlan::write(const std::filesystem::path& file) const {
  replace_own_file(file, fmt::format("{}{}\t{}\n", plan_magic, power, folder.string()));
}

std::uint64_t proof_disk_bytes(Exponent exponent, ProofPower power) {
  return ((std::uint64_t{1} << power) + 2 * power + 1) * Residue::byte_count(exponent);
}

PowerChoice choose_proof_power(Exponent exponent, std::uint32_t iteration,
                               const ProofWishes& wishes, std::optional<ProofPower> earlier,
                               std::uint64_t free_bytes) {
  PowerChoice choice{wishes.power.value_or(earlier.value_or(default_proof_power(exponent)))};
  const auto lower_until = [&](auto fits, const std::string& limit) {
    for (; choice.power > 0 && !fits(choice.power); --choice.power) choice.limited_by = limit;
  };
  const auto bytes = [&](ProofPower power) {
    return static_cast<double>(proof_disk_bytes(exponent, power));
  };
  lower_until([&](ProofPower power) { return power <= highest_proof_power(exponent); },
              "so small an exponent");

  // The default budget does not undo a larger one that the test began with.
  const double budget = 1e9 * wishes.disk_gb.value_or(ProofWishes::default_disk_gb);
  const ProofPower granted = wishes.disk_gb ? 0 : earlier.value_or(0);
  lower_until([&](ProofPower power) { return power <= granted || bytes(power) <= budget; },
              fmt::format("the budget of {} (--proof-disk)", size_text(budget)));

  // A quarter stays free, for checkpoints and for whatever else uses the disk. A test that has
  // begun keeps its power until a write really fails.
  const double share_left = 1 - 1.0 * iteration / exponent;
  const auto room = static_cast<double>(free_bytes);
  lower_until(
      [&](ProofPower power) {
        return power <= earlier.value_or(0) || share_left * bytes(power) <= 0.75 * room;
      },
      fmt::format("the free space of {}", size_text(room)));
  return choice;
}

}  // namespace lehmer
