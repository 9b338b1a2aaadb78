#include "app/exponent_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "math/exponent.hpp"

namespace lehmer {
namespace {

// Without blanks, and with plain signs for those of a web page.
std::string squeezed(std::string_view word) {
  std::string text(word);
  try {
    text = plain_text(word);
  } catch (const UsageError&) {
    return text;  // whoever reads the number says what is wrong with it
  }
  if (text.find('^') != std::string::npos) std::erase(text, ' ');
  return text;
}

bool is_dashed_range(std::string_view word) {
  const auto first = leading_digits(word);
  return !first.empty() && word.substr(first.size()).starts_with('-') &&
         is_digits(word.substr(first.size() + 1));
}

std::uint32_t number_in_list(std::string_view word) {
  const auto bare = bare_exponent(word);
  const auto number = parse_number<std::uint32_t>(bare);
  return number && *number <= max_exponent ? *number : parse_exponent(bare);  // which throws
}

NumberRange range_in(std::string_view word) {
  if (word.size() > 1 && word.ends_with(',')) word.remove_suffix(1);
  if (is_dashed_range(word)) {
    throw UsageError(
        fmt::format("{} is not a number; write a range as in 2..3000", in_quotes(word)));
  }
  const auto dots = word.find("..");
  if (dots == std::string_view::npos) return {number_in_list(word), number_in_list(word), false};
  const NumberRange range{number_in_list(word.substr(0, dots)),
                          number_in_list(word.substr(dots + 2)), true};
  if (range.first <= range.last) return range;
  throw UsageError(fmt::format("the range {} ends before it starts", in_quotes(word)));
}

void add_input_line(std::string_view line, std::vector<NumberRange>& ranges) {
  const auto plain = plain_text(line.substr(0, line.find_first_of("#\r\n")));
  if (std::ranges::count(plain, '^') == 1 && trimmed(plain).ends_with(" 1")) {
    return ranges.push_back(range_in(plain));  // 2^p - 1
  }
  for (auto rest = trimmed(plain); !rest.empty(); rest = trimmed(rest)) {
    const auto word = rest.substr(0, rest.find_first_of(" \t"));
    rest.remove_prefix(word.size());
    ranges.push_back(range_in(word));
  }
}

void add_standard_input(std::vector<NumberRange>& ranges) {
  constexpr std::size_t max_mib = 16;
  std::string whole((max_mib << 20) + 1, '\0');
  whole.resize(std::fread(whole.data(), 1, whole.size(), stdin));
  check_user_text("standard input", whole, max_mib);
  std::string_view text = whole;
  for (int number = 1; !text.empty(); ++number) {
    try {
      add_input_line(take_text_line(text), ranges);
    } catch (const UsageError& cause) {
      throw UsageError(fmt::format("standard input, line {}: {}", number, cause.what()));
    }
  }
}

}  // namespace

std::string bare_exponent(std::string_view word) {
  auto text = squeezed(word);
  if (text.size() > 1 && lower_case(text).starts_with('m')) return text.substr(1);
  for (const std::string_view power : {"2^", "2**"}) {
    if (!text.starts_with(power) || !text.ends_with("-1")) continue;
    return text.substr(power.size(), text.size() - power.size() - 2);
  }
  return text;
}

bool is_meant_as_exponent(const std::string& word) {
  if (word.empty() || word.find_first_of("-0123456789") == 0) return true;
  std::error_code absent;
  return is_digits(bare_exponent(word.substr(0, word.find("..")))) &&
         !exists(path_from(word), absent);
}

bool stands_for_several(std::string_view word) {
  return word == "-" || is_dashed_range(word) || word.find("..") != std::string_view::npos;
}

// Standard input comes last, so that a bad word is refused before any wait for it.
std::vector<NumberRange> parse_ranges(const std::vector<std::string>& words) {
  std::vector<NumberRange> ranges;
  for (const std::string& word : words) {
    if (word != "-") ranges.push_back(range_in(word));
  }
  if (std::ranges::count(words, "-") != 0) add_standard_input(ranges);
  return ranges;
}

}  // namespace lehmer
