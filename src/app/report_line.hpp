// Report lines as CUDALucas prints them. docs/cudalucas.md lists the codes.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "app/settings.hpp"

namespace lehmer {

struct ReportFacts {
  std::tm local_time;
  Exponent exponent;
  std::uint32_t iteration;
  std::uint32_t last_iteration;  // of the whole test
  std::uint32_t shift;
  std::uint32_t fft_length;
  std::uint64_t res64;
  double round_off;
  double seconds_per_iteration;
  double seconds_since_report;
  double seconds_left;
};

std::string report_line(const OutputStyle& style, const ReportFacts& facts);

// Whether the header goes above the report that has `earlier_reports` before it.
bool is_header_due(const OutputStyle& style, std::uint32_t earlier_reports);

}  // namespace lehmer
