#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lehmer {
namespace {

// Takes what precedes the first of `separators`, and that separator, off the front of `text`.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const auto piece = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

}  // namespace

std::vector<std::vector<std::string_view>> table_rows(std::string_view text) {
  std::vector<std::vector<std::string_view>> rows;
  while (!text.empty()) {
    auto line = take_until(text, "\r\n");
    if (line.empty() || line.starts_with('#')) continue;
    auto& fields = rows.emplace_back();
    while (!line.empty()) fields.push_back(take_until(line, "\t"));
  }
  return rows;
}

std::string length_text(FftLength fft_length) {
  if (!fft_length) return "-";
  if (*fft_length % 1024 != 0) return std::to_string(*fft_length);
  return std::to_string(*fft_length / 1024) + "K";
}

std::string duration_text(double seconds) {
  const auto s = std::llround(seconds);
  if (s < 60) return fmt::format("{}s", s);
  if (s < 3600) return fmt::format("{}m{:02}s", s / 60, s % 60);
  if (s < 86400) return fmt::format("{}h{:02}m", s / 3600, s / 60 % 60);
  return fmt::format("{}d{:02}h", s / 86400, s / 3600 % 24);
}

std::string size_text(double bytes) {
  for (const char* unit : {"bytes", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} TB", bytes);
}

std::string res64_text(std::uint64_t res64) { return fmt::format("{:016x}", res64); }

}  // namespace lehmer
