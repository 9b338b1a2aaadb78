#include "kinds/prp/kind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/user_text.hpp"
#include "compat/prpll_files.hpp"
#include "kinds/pm1/lines.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/verdict.hpp"
#include "queue/work_line.hpp"

namespace lehmer {
namespace {

// Leaves the numbers that follow.
void read_exponent(LineFields& fields) {
  if (!fields.take_mersenne_form()) throw LineFields::not_mersenne_form();
  fields.assignment.exponent = parse_exponent(fields.numbers.front());
  check_base(fields.assignment.exponent);
  fields.numbers.erase(fields.numbers.begin());
}

// Without factors, type 5 is type 1. With them, the other types are powers modulo the cofactor,
// which squarings modulo 2^p - 1 do not give.
void read_residue_type(std::string_view text, Assignment& assignment) {
  const auto type = parse_number<int>(text);
  if (!type || *type > 5) throw UsageError(fmt::format("there is no residue type {}", text));
  if (*type == 0 || *type == 5) return;
  if (!assignment.factors.empty()) {
    throw UsageError(fmt::format(
        "it has known factors, and with those lehmer gives residue type 5 only, not {}", *type));
  }
  assignment.residue_type = *type;
}

LineReading read_prp_line(const Statement& statement) {
  auto text = statement.fields;
  const auto factors = take_quoted(text);
  LineFields fields(prp_kind, text);
  auto& numbers = fields.numbers;
  // As PRPLL's users write it.
  if (numbers.size() == 1) numbers = {"1", "2", numbers.front(), "-1"};
  read_exponent(fields);
  if (numbers.size() > 4 || !std::ranges::all_of(numbers, is_small_number)) {
    throw UsageError(
        "after the number it may have only BITS,TESTS SAVED,BASE,TYPE and then factors in "
        "quotes");
  }
  if (factors) fields.assignment.factors = parse_factors(*factors, fields.assignment.exponent);
  numbers.resize(4, "0");  // to Prime95, a base or a type of 0 is the default
  if (numbers[2] != "0" && numbers[2] != "3") {
    throw UsageError(fmt::format("lehmer tests to the base 3, not {}", numbers[2]));
  }
  read_residue_type(numbers[3], fields.assignment);
  const double tests_saved = parse_number<double>(numbers[1]).value();
  if (tests_saved == 0) return fields.reading();
  return with_pm1_first(fields.reading(), statement, {numbers[0], tests_saved, numbers[1], "0"});
}

LineReading read_cert_line(const Statement& statement) {
  LineFields fields(cert_kind, statement.fields);
  read_exponent(fields);
  const auto squarings = fields.numbers.size() == 1
                             ? parse_number<std::uint32_t>(fields.numbers.front())
                             : std::nullopt;
  if (!squarings || *squarings == 0 || *squarings > fields.assignment.exponent) {
    throw UsageError("it must end in the count of squarings, from 1 to the exponent");
  }
  fields.assignment.squarings = *squarings;
  return fields.reading();
}

std::optional<Reach> peek_at_prpll(const fs::path& folder, const TestSpec& test) {
  const PrpllPrpFiles prpll(folder, test.exponent);
  for (const auto& file : prpll.saves()) {
    try {
      const PrpllPrpSave save = prpll.read(file);
      return {{save.iteration, save.seconds}};
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

void check_base(Exponent exponent) {
  if (exponent == 2) throw UsageError("2^2 - 1 is 3, which the base 3 cannot test");
}

const Kind prp_kind{.name = "PRP",
                    .check = "Gerbicz",
                    .keywords = {"PRP", "PRPDC"},
                    .unlisted_keywords = {""},  // as gpuowl takes it
                    .read_line = read_prp_line,
                    .last_iteration = [](const TestSpec& test) { return test.exponent; },
                    .restarted = squarings_restarted,
                    .part_residues = 1,
                    .encode_part = encode_gerbicz,
                    .decode_part = decode_gerbicz,
                    .worktype = "PRP-3",
                    .mark_key = "res64",
                    .describe = describe_prp,
                    .verdict_text = prp_verdict_text,
                    .peek_at_peers = peek_at_prpll,
                    .make_task = make_prp_task};

const Kind cert_kind{.name = "Cert",
                     .check = "Gerbicz",
                     .is_urgent = true,  // it is short, and PrimeNet gives it little time
                     .keywords = {"Cert"},
                     .read_line = read_cert_line,
                     .last_iteration = [](const TestSpec& test) { return test.squarings; },
                     .restarted = squarings_restarted,
                     .part_residues = 2,
                     .encode_part = encode_gerbicz,
                     .decode_part = decode_gerbicz,
                     .worktype = "Cert",
                     .mark_key = "sha3-hash",
                     .describe = describe_cert,
                     .verdict_text = cert_verdict_text,
                     .is_ready = has_start_value,
                     .make_task = make_cert_task};

}  // namespace lehmer
