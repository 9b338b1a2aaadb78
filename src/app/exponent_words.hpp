// Exponents as people type them: 9689, M9689, 2^9689-1, and ranges such as 2..3000.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lehmer {

// The word without any M, or 2^ and -1, round its number.
std::string bare_exponent(std::string_view word);

// Otherwise it names a work file, as in CUDALucas.
bool is_meant_as_exponent(const std::string& word);

// Whether it is a range, or the - that stands for standard input.
bool stands_for_several(std::string_view word);

// The numbers in it need not be prime.
struct NumberRange {
  std::uint32_t first;
  std::uint32_t last;
  bool is_range;
};

// Reads standard input for a -. Throws UsageError or FileError.
std::vector<NumberRange> parse_ranges(const std::vector<std::string>& words);

}  // namespace lehmer
