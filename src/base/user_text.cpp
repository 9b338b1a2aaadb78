#include "base/user_text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

// Windows' `copy` ends a file with it.
constexpr char dropped = '\x1A';

bool is_printable(char c) { return ' ' <= c && c <= '~'; }

std::string escaped(char c) { return fmt::format("\\x{:02X}", static_cast<unsigned char>(c)); }

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Joiners and selectors are invisible too, but belong to a name in Persian or with an emoji.
utf8proc_int32_t as_seen(utf8proc_int32_t character, void* /*unused*/) {
  const utf8proc_property_t& property = *utf8proc_get_property(character);
  if (property.ignorable != 0 && property.boundclass == UTF8PROC_BOUNDCLASS_CONTROL) return dropped;
  return property.category == UTF8PROC_CATEGORY_ZS ? ' ' : character;
}

// The library's own list of look-alikes has no double quotes. German opens with the last.
utf8proc_int32_t plain_quote(utf8proc_int32_t character, void* /*unused*/) {
  const auto category = utf8proc_category(character);
  const bool is_quote = category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF ||
                        character == U'\u201E';
  return is_quote ? '"' : character;
}

std::string mapped(std::string_view line, utf8proc_option_t options, utf8proc_custom_func custom) {
  line = line.substr(0, line.find_last_not_of("\n\r") + 1);
  utf8proc_uint8_t* bytes = nullptr;
  const auto size =
      utf8proc_map_custom(bytes_of(line), std::ssize(line), &bytes, options, custom, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0)
    throw UsageError(in_quotes(trimmed(line)) + " is not UTF-8; save the file as UTF-8");
  std::string text(bytes, bytes + size);
  std::erase(text, dropped);
  return text;
}

bool is_control(utf8proc_int32_t character) {
  const auto category = utf8proc_category(character);
  return character != '\t' &&
         (category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
          category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP);
}

}  // namespace

void check_user_text(const fs::path& path, std::string_view text, std::size_t max_mib) {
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

std::string read_user_text(const fs::path& path, std::size_t max_mib) {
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

std::string visible_text(std::string_view line) { return mapped(line, {}, as_seen); }

std::string plain_text(std::string_view line) {
  return mapped(line, static_cast<utf8proc_option_t>(UTF8PROC_IGNORE | UTF8PROC_LUMP), plain_quote);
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
    shown += is_printable(c) ? std::string(1, c) : escaped(c);
  }
  return shown + (text.size() > max_shown ? "...'" : "'");
}

std::string with_ids_masked(std::string text) {
  // A mistyped one is nearly as good, and a factor, which follows a slash, is none.
  constexpr std::string_view hex = "0123456789ABCDEFabcdef";
  constexpr std::size_t shown = 4;
  for (auto start = text.find_first_of(hex); start != std::string::npos;) {
    const auto end = std::min(text.find_first_not_of(hex, start), text.size());
    const auto size = end - start;
    const bool is_factor =
        start > 0 && text[start - 1] == '/' && is_digits(text.substr(start, size));
    if (20 <= size && size <= 48 && !is_factor) {
      text.replace(start + shown, size - shown, size - shown, '*');
    }
    start = text.find_first_of(hex, end);
  }
  return text;
}

std::string printable(std::string_view text) {
  constexpr std::size_t max_shown = 12'000;  // a result with the most factors is shorter
  std::string shown;
  while (!text.empty() && shown.size() < max_shown) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
    const bool is_plain = size > 0 && !is_control(character);
    shown += is_plain ? std::string(text.substr(0, static_cast<std::size_t>(size)))
                      : escaped(text.front());
    text.remove_prefix(is_plain ? static_cast<std::size_t>(size) : 1);
  }
  return text.empty() ? shown : shown + "...";
}

}  // namespace lehmer
