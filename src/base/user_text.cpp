#include "base/user_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace lehmer {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

constexpr std::array<Replacement, 18> look_alikes{{
    {"\xC2\xA0", " "},       // no-break space
    {"\xE2\x80\x82", " "},   // en space
    {"\xE2\x80\x83", " "},   // em space
    {"\xE2\x80\x87", " "},   // figure space
    {"\xE2\x80\x89", " "},   // thin space
    {"\xE2\x80\xAF", " "},   // narrow no-break space
    {"\xE3\x80\x80", " "},   // ideographic space
    {"\xE2\x88\x92", "-"},   // minus sign
    {"\xE2\x80\x9C", "\""},  // typographic quotation marks
    {"\xE2\x80\x9D", "\""},
    {"\xE2\x80\x9E", "\""},
    {"\xC2\xAD", ""},      // soft hyphen
    {"\xE2\x80\x8B", ""},  // zero-width space
    {"\xE2\x80\x8E", ""},  // left-to-right mark
    {"\xE2\x80\x8F", ""},  // right-to-left mark
    {"\xE2\x81\xA0", ""},  // word joiner
    {"\x1A", ""},          // the end-of-file mark that Windows' `copy` adds
    {utf8_bom, ""},
}};

bool is_printable(char c) { return ' ' <= c && c <= '~'; }

}  // namespace

void check_user_text(const std::filesystem::path& path, std::string_view text,
                     std::size_t max_mib) {
  if (text.size() > max_mib << 20) {
    throw FileError(fmt::format("{} is larger than the limit of {} MiB", path.string(), max_mib));
  }
  constexpr std::ptrdiff_t max_lines = 250'000;
  if (std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > max_lines) {
    throw FileError(
        fmt::format("{} has more than the limit of {} lines", path.string(), max_lines));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    throw FileError(path.string() + " is UTF-16, UTF-32 or not text; save it as UTF-8");
  }
}

std::string read_user_text(const std::filesystem::path& path, std::size_t max_mib) {
  auto text = read_file(path, (max_mib << 20) + 1);
  check_user_text(path, text, max_mib);
  return text;
}

std::string_view take_text_line(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] != '\n' && text[size] != '\r') ++size;
  const auto line = text.substr(0, size + (text.substr(size).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

std::string visible_text(std::string_view line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  if (std::ranges::all_of(line, is_printable)) return std::string(line);
  std::string text;
  while (!line.empty()) {
    Replacement step{line.substr(0, 1), line.substr(0, 1)};
    for (const Replacement& other : look_alikes) {
      if (line.starts_with(other.first)) step = other;
    }
    // Windows-1252's no-break space. In UTF-8 this byte never follows an ASCII one.
    if (step.first == "\xA0" && (text.empty() || is_printable(text.back()))) step.second = " ";
    text += step.second;
    line.remove_prefix(step.first.size());
  }
  return text;
}

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if ('A' <= c && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t max_shown = 60;
  std::string shown = "'";
  for (const char c : text.substr(0, max_shown)) {
    shown += is_printable(c) ? std::string(1, c)
                             : fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
  }
  return shown + (text.size() > max_shown ? "...'" : "'");
}

}  // namespace lehmer
