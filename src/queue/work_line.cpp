#include "queue/work_line.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "base/user_text.hpp"
#include "math/length_limits.hpp"

namespace lehmer {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t aid_digits = 32;

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_hex_digit(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; }
bool is_hex_letter(char c) { return is_hex_digit(c) && !is_digit(c); }

bool is_aid(std::string_view field) {
  return field.size() == aid_digits && std::ranges::all_of(field, is_hex_digit);
}

// Without any comment, and empty if nothing else is there.
std::string_view statement_of(std::string_view line) {
  for (const std::string_view mark : {"#", "//", "\\\\"}) line = line.substr(0, line.find(mark));
  line = trimmed(line);
  return line.starts_with(';') || line.starts_with('[') ? "" : line;
}

// CUDALucas's 4320k or 4m; Prime95's fft2=4320k or fft=4423680.
FftLength length_in(std::string_view field) {
  const auto equals = field.find('=');
  const auto label = trimmed(field.substr(0, equals));
  const bool labelled = equals != npos && (label == "fft" || label == "fft2");
  if (labelled) field = trimmed(field.substr(equals + 1));
  const bool has_unit = field.ends_with('k') || field.ends_with('m');
  if (!(has_unit || labelled) || !is_digits(field.substr(0, field.size() - (has_unit ? 1 : 0)))) {
    return std::nullopt;
  }
  return parse_fft_length(field);
}

std::string keywords_text() {
  std::vector<std::string_view> listed;
  for (const Kind* kind : all_kinds())
    listed.insert(listed.end(), kind->keywords.begin(), kind->keywords.end());
  return fmt::format("{}= or {}=", fmt::join(listed.begin(), listed.end() - 1, "=, "),
                     listed.back());
}

// Throws a UsageError with the cause unless this is an assignment that lehmer can run.
LineReading read_statement(std::string_view statement) {
  // AutoPrimeNet may put bounds first: B1=...,B2=...;
  std::string_view prefix;
  if (const auto start = lower_case(statement.substr(0, 3)); start == "b1=" || start == "b2=") {
    if (const auto end = statement.find(';'); end != npos) {
      prefix = statement.substr(0, end);
      statement.remove_prefix(end + 1);
    }
  }
  const auto equals = statement.find('=');
  const auto keyword = equals == npos ? "" : trimmed(statement.substr(0, equals));
  const auto lower = lower_case(keyword);
  for (const Kind* kind : all_kinds()) {
    for (const auto* keywords : {&kind->keywords, &kind->unlisted_keywords}) {
      for (const std::string_view known : *keywords) {
        if (known.empty() ? !is_digits(statement) : lower_case(known) != lower) continue;
        return kind->read_line(
            {prefix, known, trimmed(statement.substr(known.empty() ? 0 : equals + 1))});
      }
    }
  }
  if (std::ranges::count(foreign_keywords(), lower) != 0) {
    throw UsageError(fmt::format("lehmer does not run {}= work", keyword));
  }
  throw UsageError(in_quotes(statement) + " does not start with " + keywords_text());
}

// What AutoPrimeNet knows the assignment of any kind by, if the line has an AID: the n of k,b,n,c,
// or else the first number.
std::optional<std::string> reserved_exponent(std::string_view statement) {
  std::optional<std::vector<std::string_view>> after_aid;
  for (std::size_t start = 0; start <= statement.size();) {
    const auto end = std::min(statement.find_first_of("=,", start), statement.size());
    const auto field = trimmed(statement.substr(start, end - start));
    start = end + 1;
    if (after_aid) {
      after_aid->push_back(field);
    } else if (is_aid(field)) {
      after_aid.emplace();
    }
  }
  if (!after_aid) return std::nullopt;
  const bool has_form = after_aid->size() >= 4 && parse_number<std::int64_t>(after_aid->at(3));
  const auto exponent = after_aid->empty() ? "" : after_aid->at(has_form ? 2 : 0);
  return std::string(parse_number<std::uint64_t>(exponent) ? exponent : "EXPONENT");
}

// `part` is a view of `text`.
std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  return std::string(text).replace(static_cast<std::size_t>(part.data() - text.data()), part.size(),
                                   by);
}

struct ParsedLine {
  std::optional<Assignment> assignment{};
  std::string remark{};
  bool is_reserved = false;
  std::optional<Assignment> prelude{};
  std::string sequel{};
};

ParsedLine parse_line(std::string_view line) {
  std::string plain;
  try {
    if (line.size() > WorkList::max_line_bytes) {
      throw UsageError(fmt::format("it is longer than {} bytes", WorkList::max_line_bytes));
    }
    if (line.find('\0') != npos) throw UsageError("it has NUL bytes, as UTF-16 text does");
    // A comment goes first, so that it may be in any encoding.
    const auto as_typed = statement_of(line.substr(0, line.find_first_of("\r\n")));
    plain = as_typed;
    plain = plain_text(plain);
    const auto statement = statement_of(plain);
    if (statement.empty()) return {};
    auto [assignment, remark, prelude] = read_statement(statement);
    if (!prelude) return {std::move(assignment), std::move(remark)};
    const auto sequel = replaced(line, as_typed, replaced(plain, prelude->field, prelude->done));
    return {std::move(assignment), std::move(remark), false, std::move(prelude->assignment),
            sequel};
  } catch (const UsageError& cause) {
    ParsedLine skipped{.remark = std::string(cause.what()) + "; the line is skipped"};
    if (const auto exponent = reserved_exponent(plain)) {
      skipped.remark +=
          ". It stays reserved for you until: autoprimenet.py --unreserve " + *exponent;
      skipped.is_reserved = true;
    }
    return skipped;
  }
}

}  // namespace

std::optional<std::string_view> take_quoted(std::string_view& text) {
  const auto open = text.find('"');
  if (open == std::string_view::npos) return std::nullopt;
  const auto close = text.find('"', open + 1);
  if (close == std::string_view::npos ||
      text.find_first_not_of(", \t", close + 1) != std::string_view::npos) {
    throw UsageError("the known factors belong last, in one pair of quotes");
  }
  const auto quoted = trimmed(text.substr(open + 1, close - open - 1));
  text = trimmed(text.substr(0, open));
  return quoted.empty() ? std::nullopt : std::optional(quoted);
}

bool is_small_number(std::string_view text) {
  const auto point = text.find('.');
  const auto whole = text.substr(0, point);
  return whole.size() <= 2 && is_digits(whole) &&
         (point == npos || is_digits(text.substr(point + 1)));
}

LineFields::LineFields(const Kind& kind, std::string_view text) : assignment{{0, &kind}} {
  if (text.ends_with(',')) text.remove_suffix(1);
  for (bool first = true;; first = false) {
    const auto comma = text.find(',');
    add(trimmed(text.substr(0, comma)), first);
    if (comma == npos) break;
    text.remove_prefix(comma + 1);
  }
}

UsageError LineFields::not_understood(std::string_view field) {
  return UsageError{in_quotes(field) + " is not an exponent, an assignment ID or an FFT length"};
}

void LineFields::add(std::string_view field, bool first) {
  if (is_aid(field)) {
    if (!assignment.aid.empty()) throw UsageError("it has two assignment IDs");
    for (const char c : field) assignment.aid += static_cast<char>(std::toupper(c));
    return;
  }
  if (first && (field.empty() || field == "0")) return;
  if (is_digits(field) || is_small_number(field) || field == "-1") {
    return numbers.push_back(field);
  }
  const auto lower = lower_case(field);
  if (lower == "n/a") return;
  if (const auto length = length_in(lower)) {
    if (assignment.fft_length) throw UsageError("it has two FFT lengths");
    assignment.fft_length = length;
  } else if (field.find('=') != npos) {
    throw UsageError("it has a second '='; give each assignment a line of its own");
  } else if (false_aid.empty() && std::ranges::any_of(field, is_hex_letter)) {
    false_aid = field;
  } else {
    throw field.empty() ? UsageError("it has an empty field") : not_understood(field);
  }
}

UsageError LineFields::not_mersenne_form() {
  return UsageError{"its numbers do not start with 1,2,EXPONENT,-1, as a Mersenne number's do"};
}

bool LineFields::take_mersenne_form() {
  if (numbers.size() < 4 || numbers[0] != "1" || numbers[1] != "2" || numbers[3] != "-1")
    return false;
  numbers.erase(numbers.begin() + 3);
  numbers.erase(numbers.begin(), numbers.begin() + 2);
  return true;
}

LineReading LineFields::reading() const {
  if (false_aid.empty()) return {assignment};
  return {assignment, in_quotes(false_aid) +
                          " is not an assignment ID of 32 hex digits; the test runs without it"};
}

std::string SkippedLines::text(const fs::path& file) const {
  if (count == 0) return "";
  auto sentence = fmt::format("{} has {} that lehmer cannot run", file.string(),
                              count == 1 ? "a line" : fmt::format("{} lines", count));
  if (with_aid == 0) return sentence + ".";
  return sentence +
         fmt::format(
             ", {} with an assignment ID. AutoPrimeNet counts such a line as work, and "
             "may fetch no more: give it back with autoprimenet.py --unreserve EXPONENT.",
             with_aid);
}

WorkList WorkList::parse(std::string_view text) {
  WorkList list;
  std::size_t offset = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto line = take_text_line(text);
    auto [assignment, remark, is_reserved, prelude, sequel] = parse_line(line);
    const bool is_run = assignment.has_value();
    if (!is_run && !remark.empty()) ++list.skipped.count;
    if (is_reserved) ++list.skipped.with_aid;
    if (prelude) list.lines.push_back({*prelude, number, offset, line.size(), std::move(sequel)});
    if (assignment)
      list.lines.push_back(
          {std::move(*assignment), number, offset, line.size(), "", prelude.has_value()});
    offset += line.size();
    if (remark.empty() || list.remarks.size() > max_remarks) continue;
    if (list.remarks.size() == max_remarks) {
      list.remarks.push_back({number, "", "from here on, skipped lines are not listed"});
    } else {
      list.remarks.push_back(
          {number,
           std::string(line.substr(0, std::min(line.find_first_of("\r\n"), max_line_bytes))),
           remark, !is_run});
    }
  }
  return list;
}

}  // namespace lehmer
