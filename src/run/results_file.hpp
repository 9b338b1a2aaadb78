// The file that results are appended to, and which of them it has already.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "run/result.hpp"

namespace lehmer {

// What tells one run's result from another's.
struct RecordedResult {
  // From the same squarings, whatever the assignment.
  [[nodiscard]] bool is_of_same_run(const Result& result) const;

  // Under its AID, or like it under none, and for its factors and type.
  [[nodiscard]] bool answers(const Assignment& work) const;

  std::string aid;
  std::string mark;
  mpz_class divisor;  // the product of the known factors
  std::uint32_t shift;
  int residue_type;
  bool is_prime;
  Json line;
};

// Throws std::invalid_argument, or the exceptions of the JSON library.
Json parse_shallow(std::string_view text);

// Longer ones are passed over. Ours stay below it with the most factors that a work line can have.
inline constexpr std::size_t max_result_line_bytes = 16'384;

// The results of this kind and exponent that lehmer has written to the file.
std::vector<RecordedResult> recorded_results(const fs::path& results_file, const TestSpec& test);

// The last `count` results that lehmer has written to the file, oldest first.
std::vector<Json> last_results(const fs::path& results_file, std::size_t count);

// Whether the file has this run's result for this assignment.
bool is_recorded(const fs::path& results_file, const Result& result, const Assignment& work);

// Appends in place, since AutoPrimeNet watches the file, and syncs. Throws FileError.
void append_result(const fs::path& results_file, const std::string& line,
                   const Rights& if_new = {});

}  // namespace lehmer
