// Numbers to and from the text that users type and read.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lehmer {

// The whole of `text` as a number, or nothing. `base` is passed on to std::from_chars.
template <class Number, class... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number value{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, base...);
  if (error != std::errc{} || end != last) return std::nullopt;
  return value;
}

inline std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && leading_digits(text) == text;
}

// The fields of each line of a tab-separated table, less blank lines and # comments.
std::vector<std::vector<std::string_view>> table_rows(std::string_view text);

// In words. Nothing if there is no transform, or no wish for one length.
using FftLength = std::optional<std::uint32_t>;

// "4096K" for a multiple of 1024 words, otherwise the plain number; "-" for no transform.
std::string length_text(FftLength fft_length);

// The two largest units: "41s", "3m07s", "5h12m", "12d03h".
std::string duration_text(double seconds);

// In decimal units, to three digits: "17.8 GB".
std::string size_text(double bytes);

// Sixteen lower-case hex digits.
std::string res64_text(std::uint64_t res64);

}  // namespace lehmer
