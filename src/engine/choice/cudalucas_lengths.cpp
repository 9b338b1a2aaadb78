#include "engine/choice/cudalucas_lengths.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "engine/engine_kind.hpp"

namespace lehmer {

std::filesystem::path cudalucas_length_file(const std::string& card) { return card + " fft.txt"; }

// A row starts with its length in K. Its exponent limit is CUDALucas's own, and is not used.
std::optional<std::uint32_t> listed_length(const std::filesystem::path& file, Exponent exponent,
                                           std::uint32_t least, std::uint32_t most) {
  if (std::error_code absent; !exists(file, absent)) return std::nullopt;
  const auto whole = read_user_text(file, 1);
  std::optional<std::uint32_t> shortest;
  for (std::string_view text = whole; !text.empty();) {
    std::string row;
    try {
      row = plain_text(take_text_line(text));
    } catch (const UsageError& cause) {
      throw FileError(file.string() + ": " + cause.what());
    }
    const auto k = parse_number<std::uint32_t>(leading_digits(trimmed(row)));
    if (!k || *k == 0 || *k > shortest.value_or(most) / 1024) continue;
    const std::uint32_t length = *k * 1024;
    if (length >= least && has_length(EngineKind::cufft, length) &&
        length_limits(EngineKind::cufft).holds(length, exponent)) {
      shortest = length;
    }
  }
  return shortest;
}

}  // namespace lehmer
