#include "kinds/ll/kind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "compat/peer_files.hpp"
#include "kinds/pm1/lines.hpp"
#include "queue/work_line.hpp"
#include "run/result.hpp"

namespace lehmer {
namespace {

// CUDALucas takes fields in any order, but no exponent below this. From here up an exponent cannot
// be taken for a bit level, so only then is the order free.
constexpr Exponent least_exponent_in_any_place = 7500;

LineReading read_ll_line(const Statement& statement) {
  LineFields fields(ll_kind, statement.fields);
  auto& numbers = fields.numbers;
  if (numbers.empty()) {
    throw fields.false_aid.empty() ? UsageError("it has no exponent")
                                   : LineFields::not_understood(fields.false_aid);
  }
  fields.take_mersenne_form();
  const auto is_large = [](std::string_view number) {
    return is_digits(number) &&
           parse_number<Exponent>(number).value_or(max_exponent) >= least_exponent_in_any_place;
  };
  if (const auto large = std::ranges::find_if(numbers, is_large); large != numbers.end()) {
    std::rotate(numbers.begin(), large, large + 1);
  } else if (!fields.false_aid.empty()) {
    throw LineFields::not_understood(fields.false_aid);
  }
  if (numbers.size() > 3 || !std::all_of(numbers.begin() + 1, numbers.end(), is_small_number)) {
    throw UsageError(
        "its numbers are neither EXPONENT[,BITS[,P-1 DONE]] nor 1,2,EXPONENT,-1 (write an "
        "exponent without separators)");
  }
  fields.assignment.exponent = parse_exponent(numbers.front());
  fields.assignment.is_double_check = statement.keyword == "DoubleCheck";
  if (numbers.size() < 3 || parse_number<double>(numbers[2]) != 0) return fields.reading();
  const double tests_saved = fields.assignment.is_double_check ? 1 : 2;
  return with_pm1_first(fields.reading(), statement, {numbers[1], tests_saved, numbers[2], "1"});
}

void describe_ll(const TestState& finished, Result& result) {
  // Lehmer's theorem is about odd p; 2^2 - 1 = 3 is prime.
  result.status = finished.residue.is_zero() || finished.exponent() == 2 ? "P" : "C";
  if (result.is_prime()) return;
  result.res64 = finished.res64();
  result.findings["res64"] = fmt::format("{:016X}", result.res64);
}

std::string ll_verdict_text(const Result& result) {
  if (result.is_prime()) return fmt::format("M( {} )P", result.spec.exponent);
  return fmt::format("M( {} )C, 0x{:016x}", result.spec.exponent, result.res64);
}

std::optional<Reach> peek_at_ll_peers(const fs::path& folder, const TestSpec& test) {
  const auto state = PeerFiles(folder, test).search().state;
  return state ? std::optional(Reach{state->iteration, state->seconds}) : std::nullopt;
}

}  // namespace

TestState ll_start(Exponent exponent, std::uint32_t shift) {
  return {.residue = Residue(exponent, 4, Fingerprint(4)).shifted(shift),
          .shift = shift,
          .kind = &ll_kind};
}

const Kind ll_kind{
    .name = "LL",
    .check = "Jacobi",
    .keywords = {"Test", "DoubleCheck"},
    .unlisted_keywords = {"AdvancedTest"},
    .read_line = read_ll_line,
    .last_iteration = [](const TestSpec& test) { return test.exponent - 2; },
    .restarted = [](const TestState& now) { return ll_start(now.exponent(), now.first_shift()); },
    .worktype = "LL",
    .mark_key = "res64",
    .describe = describe_ll,
    .verdict_text = ll_verdict_text,
    .peek_at_peers = peek_at_ll_peers,
    .make_task = make_ll_task};

}  // namespace lehmer
