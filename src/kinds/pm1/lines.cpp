#include "kinds/pm1/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/user_text.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/pm1/request.hpp"
#include "queue/work_line.hpp"

namespace lehmer {
namespace {

// AutoPrimeNet's B1=n,B2=n or either half.
Bounds bounds_in(std::string_view prefix) {
  Bounds bounds;
  while (!prefix.empty()) {
    const auto item = prefix.substr(0, prefix.find(','));
    prefix.remove_prefix(std::min(item.size() + 1, prefix.size()));
    const auto equals = std::min(item.find('='), item.size());
    const auto name = lower_case(trimmed(item.substr(0, equals)));
    const auto value = trimmed(item.substr(std::min(equals + 1, item.size())));
    if (name != "b1" && name != "b2") throw UsageError(in_quotes(item) + " is neither B1= nor B2=");
    if (name == "b1") bounds.b1 = parse_bound("B1", value, Bounds::most_b1);
    if (name == "b2") bounds.b2 = parse_bound("B2", value, Bounds::most_b2);
  }
  return bounds;
}

double small_number(std::string_view name, std::string_view text) {
  if (is_small_number(text) || text == "100") return parse_number<double>(text).value();
  throw UsageError(fmt::format("{} cannot be {}", name, in_quotes(text)));
}

// A bound may look like an FFT length or an assignment ID, so the fields after k,b,n,c go by place.
std::vector<std::string_view> take_fields_after_number(std::string_view& text) {
  std::vector<std::string_view> fields;
  std::optional<std::size_t> number_end;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(',', start), text.size());
    const auto field = trimmed(text.substr(start, end - start));
    if (number_end) fields.push_back(field);
    if (!number_end && field == "-1") number_end = end;
    start = end + 1;
  }
  text = text.substr(0, number_end.value_or(text.size()));
  return fields;
}

}  // namespace

Bound parse_bound(std::string_view name, std::string_view text, Bound most) {
  const auto unit =
      std::string_view("kmg").find(lower_case(text.substr(text.empty() ? 0 : text.size() - 1)));
  const bool has_unit = !text.empty() && unit != std::string_view::npos;
  const auto number = parse_number<double>(text.substr(0, text.size() - (has_unit ? 1 : 0)));
  const double value = number.value_or(-1) * (has_unit ? std::pow(1000.0, unit + 1) : 1);
  // With a unit, 2.3M is not quite a whole number.
  if (std::isnan(value) || value < 0 || value > static_cast<double>(most) ||
      std::abs(value - std::round(value)) > 1e-15 * value) {
    throw UsageError(fmt::format("{} needs a whole number up to {}, such as 1000000 or 1e6, not {}",
                                 name, most, in_quotes(text)));
  }
  return static_cast<Bound>(std::round(value));
}

// Every bound is exact as a double.
Assignment::Terms Pm1Request::terms() const {
  return {static_cast<double>(bounds.b1),
          static_cast<double>(bounds.b2),
          static_cast<double>(b2_start),
          factored_bits,
          tests_saved,
          precedes_test ? 1.0 : 0.0};
}

Pm1Request Pm1Request::of(const Assignment& work) {
  const auto& [b1, b2, b2_start, bits, saved, precedes] = work.terms;
  return {{static_cast<Bound>(b1), static_cast<Bound>(b2)},
          static_cast<Bound>(b2_start),
          bits,
          saved,
          precedes != 0};
}

LineReading read_pm1_line(const Statement& statement) {
  auto text = statement.fields;
  const auto factors = take_quoted(text);
  auto rest = take_fields_after_number(text);
  LineFields fields(pm1_kind, text);
  const bool has_form = fields.take_mersenne_form();
  const bool has_bounds = statement.keyword == "Pminus1";
  // Prime95's older Pfactor=EXPONENT,BITS,IS DOUBLE CHECK.
  if (!has_form && !has_bounds && rest.empty() && fields.numbers.size() == 3) {
    rest = {fields.numbers[1], fields.numbers[2] == "0" ? "2" : "1"};
  } else if (!has_form || fields.numbers.size() != 1) {
    throw LineFields::not_mersenne_form();
  }
  Assignment& work = fields.assignment;
  work.exponent = parse_exponent(fields.numbers.front());
  if (factors) work.factors = parse_factors(*factors, work.exponent);

  Pm1Request request{bounds_in(statement.prefix)};
  if (rest.size() < 2 || rest.size() > (has_bounds ? 4 : 2)) {
    throw UsageError(fmt::format("after the number it must have {}, and then any factors in quotes",
                                 has_bounds ? "B1,B2[,BITS[,B2 START]]" : "BITS,TESTS SAVED"));
  }
  if (has_bounds) {
    rest.resize(4, "0");
    const Bound b1 = parse_bound("B1", rest[0], Bounds::most_b1);
    const Bound b2 = parse_bound("B2", rest[1], Bounds::most_b2);
    if (b1 == 0) throw UsageError("B1 cannot be 0");
    request.bounds = {b1, b2 == 0 ? 100 * b1 : std::max(b1, b2)};
    request.factored_bits = small_number("the bit level", rest[2]);
    request.b2_start = parse_bound("the start of stage 2", rest[3], Bounds::most_b2);
  } else {
    request.factored_bits = small_number("the bit level", rest[0]);
    request.tests_saved = small_number("the count of tests saved", rest[1]);
  }
  work.terms = request.terms();
  return fields.reading();
}

LineReading with_pm1_first(LineReading test, const Statement& statement, const Pm1Fields& fields) {
  const Pm1Request request{bounds_in(statement.prefix), 0,
                           small_number("the bit level", fields.factored_bits), fields.tests_saved,
                           true};
  const Assignment& work = test.assignment;
  if (request.bounds.b1 == 0 && request.tests_saved * work.exponent < Bounds::least_chosen_b1) {
    test.remark = "it asks for P-1 first, which would take longer than the test; that runs alone";
    return test;
  }
  test.prelude = {{{work.exponent, &pm1_kind}, work.aid, work.fft_length, work.factors},
                  fields.flag,
                  fields.done};
  test.prelude->assignment.terms = request.terms();
  return test;
}

}  // namespace lehmer
