// The proof power that PrimeNet has named, which AutoPrimeNet stores in its prime.ini.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "base/text.hpp"
#include "base/user_text.hpp"
#include "kinds/prp/proof/points.hpp"

namespace lehmer {

// The server may ask for m chained proofs of a power. One proof of log2 m more is as quick to
// certify. Throws FileError.
inline std::optional<ProofPower> power_named_in(const fs::path& prime_ini) {
  const auto whole = read_user_text(prime_ini, 1);
  std::string_view text = whole;
  if (text.starts_with(utf8_bom)) text.remove_prefix(utf8_bom.size());
  std::string section;
  std::uint16_t power = 0;
  std::uint16_t parts = 1;
  while (!text.empty()) {
    const auto raw = take_text_line(text);
    const auto line = lower_case(trimmed(raw.substr(0, raw.find_first_of("#;\r\n"))));
    if (line.starts_with('[')) section = line;
    const auto sign = line.find_first_of("=:");
    const auto key = trimmed(std::string_view(line).substr(0, sign));
    if (section != "[primenet]" || (key != "proofpower" && key != "proofpowermult")) continue;
    const auto number = parse_number<std::uint16_t>(trimmed(line.substr(sign + 1)));
    if (!number) {
      throw FileError(fmt::format("{} has no number in {}", prime_ini.string(), in_quotes(line)));
    }
    (key == "proofpower" ? power : parts) = *number;
  }
  if (power == 0) return std::nullopt;
  const auto more = static_cast<ProofPower>(std::bit_width(std::max<unsigned>(parts, 1) - 1));
  return std::min(power + more, max_proof_power);
}

}  // namespace lehmer
