#include "app/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "math/length_limits.hpp"

namespace lehmer {

Devices Devices::parse(std::string_view name, std::string_view text) {
  Devices devices;
  devices.all = lower_case(text) == "all";
  for (std::size_t start = 0; !devices.all && start <= text.size();) {
    const auto item = text.substr(start, text.find(',', start) - start);
    start += item.size() + 1;
    const auto index = parse_number<std::uint16_t>(trimmed(item));
    if (!index) {
      throw UsageError(fmt::format("{} needs a GPU's number, a list such as 0,2,3, or all; not {}",
                                   name, in_quotes(text)));
    }
    if (std::ranges::count(devices.listed, *index) != 0) {
      throw UsageError(
          fmt::format("{} lists GPU {} twice; --workers sets the number of tests", name, *index));
    }
    devices.listed.push_back(*index);
  }
  return devices;
}

void Settings::set_fft_length(std::string_view text) {
  fft_length = text == "0" ? std::nullopt : std::optional(parse_fft_length(text));
}

void Settings::set_error_limit(std::uint32_t limit) {
  test.round_off_limit = static_cast<float>(std::clamp(limit, 1U, max_error_limit)) / 100;
}

std::uint32_t Settings::error_limit() const {
  return static_cast<std::uint32_t>(std::lround(100 * test.round_off_limit));
}

std::uint32_t parse_count(std::string_view name, std::string_view text, std::uint32_t least,
                          std::uint32_t most) {
  const auto value = parse_number<std::uint32_t>(text);
  if (!value || *value < least || *value > most) {
    throw UsageError(fmt::format("{} needs a whole number from {} to {}, not {}", name, least, most,
                                 in_quotes(text)));
  }
  return *value;
}

double parse_gigabytes(std::string_view name, std::string_view text) {
  const auto value = parse_number<double>(text, std::chars_format::fixed);
  if (!value || !std::isfinite(*value) || *value < 0) {
    throw UsageError(fmt::format("{} needs a number of gigabytes, such as 20 or 0.5, not {}", name,
                                 in_quotes(text)));
  }
  return *value;
}

}  // namespace lehmer
