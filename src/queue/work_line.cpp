#include "queue/work_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "math/length_limits.hpp"

namespace lehmer {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t aid_digits = 32;

// CUDALucas takes fields in any order, but no exponent below this. From here up an exponent cannot
// be taken for a bit level, so only then is the order free.
constexpr Exponent least_exponent_in_any_place = 7500;

constexpr std::array<std::pair<std::string_view, TestKind>, 6> keywords{{
    {"test", TestKind::ll},
    {"doublecheck", TestKind::ll},
    {"advancedtest", TestKind::ll},
    {"prp", TestKind::prp},
    {"prpdc", TestKind::prp},
    {"cert", TestKind::cert},
}};
constexpr std::array<std::string_view, 6> other_keywords{"pfactor", "pminus1", "pplus1",
                                                         "factor",  "ecm",     "ecm2"};

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_hex_digit(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; }
bool is_hex_letter(char c) { return is_hex_digit(c) && !is_digit(c); }

bool is_aid(std::string_view field) {
  return field.size() == aid_digits && std::ranges::all_of(field, is_hex_digit);
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// A bit level, a P-1 flag or a count of tests saved. A third digit is more likely to be part of an
// exponent that was written with commas.
bool is_small_number(std::string_view text) {
  const auto point = text.find('.');
  const auto whole = text.substr(0, point);
  return whole.size() <= 2 && is_whole_number(whole) &&
         (point == npos || is_whole_number(text.substr(point + 1)));
}

// Without any comment, and empty if nothing else is there.
std::string_view statement_of(std::string_view line) {
  for (const std::string_view mark : {"#", "//", "\\\\"}) line = line.substr(0, line.find(mark));
  line = trimmed(line);
  return line.starts_with(';') || line.starts_with('[') ? "" : line;
}

// The fields after the keyword, sorted by their look.
class Fields {
 public:
  Fields(TestKind kind, std::string_view text) {
    assignment.kind = kind;
    const auto factors = kind == TestKind::prp ? take_quoted(text) : std::nullopt;
    if (text.ends_with(',')) text.remove_suffix(1);
    for (bool first = true;; first = false) {
      const auto comma = text.find(',');
      add(trimmed(text.substr(0, comma)), first);
      if (comma == npos) break;
      text.remove_prefix(comma + 1);
    }
    if (kind == TestKind::ll) {
      find_exponent();
    } else if (kind == TestKind::prp) {
      read_prp_numbers(factors);
    } else {
      read_cert_numbers();
    }
    if (false_aid_.empty()) return;
    remark = in_quotes(false_aid_) +
             " is not an assignment ID of 32 hex digits; the test runs without it";
  }

  Assignment assignment;
  std::string remark;

 private:
  // Takes the last field off `text`, if it is in quotes.
  static std::optional<std::string_view> take_quoted(std::string_view& text) {
    const auto open = text.find('"');
    if (open == npos) return std::nullopt;
    const auto close = text.find('"', open + 1);
    if (close == npos || text.find_first_not_of(", \t", close + 1) != npos) {
      throw UsageError("the known factors belong last, in one pair of quotes");
    }
    const auto quoted = trimmed(text.substr(open + 1, close - open - 1));
    text = trimmed(text.substr(0, open));
    return quoted.empty() ? std::nullopt : std::optional(quoted);
  }

  static UsageError not_understood(std::string_view field) {
    return UsageError{in_quotes(field) + " is not an exponent, an assignment ID or an FFT length"};
  }

  void add(std::string_view field, bool first) {
    if (is_aid(field)) {
      if (!assignment.aid.empty()) throw UsageError("it has two assignment IDs");
      for (const char c : field) assignment.aid += static_cast<char>(std::toupper(c));
      return;
    }
    if (first && (field.empty() || field == "0")) return;
    if (is_whole_number(field) || is_small_number(field) || field == "-1") {
      return numbers_.push_back(field);
    }
    const auto lower = lower_case(field);
    if (lower == "n/a") return;
    if (const auto length = length_in(lower)) {
      if (assignment.fft_length) throw UsageError("it has two FFT lengths");
      assignment.fft_length = length;
    } else if (field.find('=') != npos) {
      throw UsageError("it has a second '='; give each assignment a line of its own");
    } else if (false_aid_.empty() && std::ranges::any_of(field, is_hex_letter)) {
      false_aid_ = field;
    } else {
      throw field.empty() ? UsageError("it has an empty field") : not_understood(field);
    }
  }

  // CUDALucas's 4320k or 4m; Prime95's fft2=4320k or fft=4423680.
  static std::optional<std::uint32_t> length_in(std::string_view field) {
    const auto equals = field.find('=');
    const auto label = trimmed(field.substr(0, equals));
    const bool labelled = equals != npos && (label == "fft" || label == "fft2");
    if (labelled) field = trimmed(field.substr(equals + 1));
    const bool has_unit = field.ends_with('k') || field.ends_with('m');
    if (!(has_unit || labelled) ||
        !is_whole_number(field.substr(0, field.size() - (has_unit ? 1 : 0)))) {
      return std::nullopt;
    }
    return parse_fft_length(field);
  }

  // k b^n + c
  [[nodiscard]] bool starts_with_mersenne_form() const {
    return numbers_.size() >= 4 && numbers_[0] == "1" && numbers_[1] == "2" && numbers_[3] == "-1";
  }

  // Leaves the numbers that follow.
  void take_mersenne_form() {
    if (!starts_with_mersenne_form()) {
      throw UsageError("its numbers do not start with 1,2,EXPONENT,-1, as a Mersenne number's do");
    }
    assignment.exponent = parse_exponent(numbers_[2]);
    check_kind(assignment);
    numbers_.erase(numbers_.begin(), numbers_.begin() + 4);
  }

  void read_prp_numbers(std::optional<std::string_view> factors) {
    // As PRPLL's users write it.
    if (numbers_.size() == 1) numbers_ = {"1", "2", numbers_.front(), "-1"};
    take_mersenne_form();
    if (numbers_.size() > 4 || !std::ranges::all_of(numbers_, is_small_number)) {
      throw UsageError(
          "after the number it may have only BITS,TESTS SAVED,BASE,TYPE and then factors in "
          "quotes");
    }
    if (factors) assignment.factors = parse_factors(*factors, assignment.exponent);
    numbers_.resize(4, "0");  // to Prime95, a base or a type of 0 is the default
    if (numbers_[2] != "0" && numbers_[2] != "3") {
      throw UsageError(fmt::format("lehmer tests to the base 3, not {}", numbers_[2]));
    }
    read_residue_type(numbers_[3]);
    if (parse_number<double>(numbers_[1]) != 0) {
      remark =
          "it asks for P-1 factoring first, which lehmer does not do; the test runs without it";
    }
  }

  // Without factors, type 5 is type 1. With them, the other types are powers modulo the cofactor,
  // which squarings modulo 2^p - 1 do not give.
  void read_residue_type(std::string_view text) {
    const auto type = parse_number<int>(text);
    if (!type || *type > 5) throw UsageError(fmt::format("there is no residue type {}", text));
    if (*type == 0 || *type == 5) return;
    if (!assignment.factors.empty()) {
      throw UsageError(fmt::format(
          "it has known factors, and with those lehmer gives residue type 5 only, not {}", *type));
    }
    assignment.residue_type = static_cast<ResidueType>(*type);
  }

  void read_cert_numbers() {
    take_mersenne_form();
    const auto squarings =
        numbers_.size() == 1 ? parse_number<std::uint32_t>(numbers_.front()) : std::nullopt;
    if (!squarings || *squarings == 0 || *squarings > assignment.exponent) {
      throw UsageError("it must end in the count of squarings, from 1 to the exponent");
    }
    assignment.squarings = *squarings;
  }

  void find_exponent() {
    if (numbers_.empty()) {
      throw false_aid_.empty() ? UsageError("it has no exponent") : not_understood(false_aid_);
    }
    if (starts_with_mersenne_form()) {
      numbers_.erase(numbers_.begin() + 3);
      numbers_.erase(numbers_.begin(), numbers_.begin() + 2);
    }
    const auto is_large = [](std::string_view text) {
      return is_whole_number(text) &&
             parse_number<Exponent>(text).value_or(max_exponent) >= least_exponent_in_any_place;
    };
    if (const auto large = std::ranges::find_if(numbers_, is_large); large != numbers_.end()) {
      std::rotate(numbers_.begin(), large, large + 1);
    } else if (!false_aid_.empty()) {
      throw not_understood(false_aid_);
    }
    if (numbers_.size() > 3 ||
        !std::all_of(numbers_.begin() + 1, numbers_.end(), is_small_number)) {
      throw UsageError(
          "its numbers are neither EXPONENT[,BITS[,P-1 DONE]] nor 1,2,EXPONENT,-1 (write an "
          "exponent without separators)");
    }
    assignment.exponent = parse_exponent(numbers_.front());
  }

  std::vector<std::string_view> numbers_;
  std::string_view false_aid_;  // what only CUDALucas would take for an AID
};

// Throws a UsageError with the cause unless this is an assignment that lehmer can run.
Fields fields_of(std::string_view statement) {
  // AutoPrimeNet may put P-1 bounds first: B1=...,B2=...;
  if (const auto start = lower_case(statement.substr(0, 3)); start == "b1=" || start == "b2=") {
    if (const auto end = statement.find(';'); end != npos) statement.remove_prefix(end + 1);
  }
  if (is_whole_number(statement)) return {TestKind::prp, statement};  // as gpuowl takes it
  const auto equals = statement.find('=');
  const auto keyword = trimmed(statement.substr(0, equals));
  const auto lower = lower_case(keyword);
  for (const auto& [known, kind] : keywords) {
    if (equals == npos || lower != known) continue;
    Fields fields(kind, trimmed(statement.substr(equals + 1)));
    fields.assignment.is_double_check = known == "doublecheck";
    return fields;
  }
  if (equals != npos && std::ranges::count(other_keywords, lower) != 0) {
    throw UsageError(fmt::format("lehmer does not run {}= work", keyword));
  }
  throw UsageError(in_quotes(statement) +
                   " does not start with Test=, DoubleCheck=, PRP=, PRPDC= or Cert=");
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

struct ParsedLine {
  std::optional<Assignment> assignment{};
  std::string remark{};
  bool is_reserved = false;
};

ParsedLine parse_line(std::string_view line) {
  std::string plain;
  try {
    if (line.size() > WorkList::max_line_bytes) {
      throw UsageError(fmt::format("it is longer than {} bytes", WorkList::max_line_bytes));
    }
    if (line.find('\0') != npos) throw UsageError("it has NUL bytes, as UTF-16 text does");
    // A comment goes first, so that it may be in any encoding.
    plain = statement_of(line);
    plain = plain_text(plain);
    const auto statement = statement_of(plain);
    if (statement.empty()) return {};
    Fields fields = fields_of(statement);
    return {std::move(fields.assignment), std::move(fields.remark)};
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

std::string SkippedLines::text(const std::filesystem::path& file) const {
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
    auto [assignment, remark, is_reserved] = parse_line(line);
    if (!assignment && !remark.empty()) ++list.skipped.count;
    if (is_reserved) ++list.skipped.with_aid;
    if (assignment) list.lines.push_back({std::move(*assignment), number, offset, line.size()});
    offset += line.size();
    if (remark.empty() || list.remarks.size() > max_remarks) continue;
    if (list.remarks.size() == max_remarks) {
      list.remarks.push_back({number, "", "from here on, skipped lines are not listed"});
    } else {
      list.remarks.push_back(
          {number,
           std::string(line.substr(0, std::min(line.find_first_of("\r\n"), max_line_bytes))),
           remark});
    }
  }
  return list;
}

}  // namespace lehmer
