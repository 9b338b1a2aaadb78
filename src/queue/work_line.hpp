// The lines of a work file, in every spelling that CUDALucas, PRPLL, Prime95 or AutoPrimeNet takes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "run/assignment.hpp"

namespace lehmer {

// A bit level, a flag or a count of tests saved. A third digit is more likely to be part of an
// exponent that was written with commas.
bool is_small_number(std::string_view text);

// Takes the last field off `text`, if it is in quotes.
std::optional<std::string_view> take_quoted(std::string_view& text);

// The fields after a keyword, sorted by their look, for Kind::read_line. Failures throw UsageError.
class LineFields {
 public:
  LineFields(const Kind& kind, std::string_view text);

  static UsageError not_understood(std::string_view field);
  static UsageError not_mersenne_form();

  // If `numbers` starts with 1,2,n,-1, which stands for k b^n + c, leaves only the n of those.
  bool take_mersenne_form();

  [[nodiscard]] LineReading reading() const;

  Assignment assignment;  // so far with its AID and its length
  std::vector<std::string_view> numbers;
  std::string_view false_aid;  // what only CUDALucas would take for an AID

 private:
  void add(std::string_view field, bool first);
};

// A line that has a prelude is listed twice, with that first.
struct WorkLine {
  Assignment assignment;
  std::size_t number;  // from 1
  std::size_t offset;  // of its bytes in the text, which include the line end
  std::size_t size;
  std::string sequel{};  // of a prelude: what the line becomes
  bool awaits_prelude = false;
};

struct LineRemark {
  std::size_t number;
  std::string line;
  std::string text;  // the cause, and what became of the line
  bool is_skipped = true;
};

// The lines that lehmer cannot run.
struct SkippedLines {
  // A sentence about them, if there are any.
  [[nodiscard]] std::string text(const fs::path& file) const;

  std::size_t count = 0;
  std::size_t with_aid = 0;
};

struct WorkList {
  static constexpr std::size_t max_line_bytes = 4096;
  static constexpr std::size_t max_remarks = 1000;

  // Blank lines, comments and [Worker #n] headings are in neither list.
  static WorkList parse(std::string_view text);

  std::vector<WorkLine> lines;
  std::vector<LineRemark> remarks;  // one more than the limit says that the rest are left out
  SkippedLines skipped;
};

}  // namespace lehmer
