// The lines of a work file, in every spelling that CUDALucas, PRPLL, Prime95 or AutoPrimeNet takes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "run/assignment.hpp"

namespace lehmer {

struct WorkLine {
  Assignment assignment;
  std::size_t number;  // from 1
  std::size_t offset;  // of its bytes in the text, which include the line end
  std::size_t size;
};

struct LineRemark {
  std::size_t number;
  std::string line;
  std::string text;  // the cause, and what became of the line
};

// The lines that lehmer cannot run.
struct SkippedLines {
  // A sentence about them, if there are any.
  [[nodiscard]] std::string text(const std::filesystem::path& file) const;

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
