#include "run/live_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

constexpr std::string_view progress_magic = "lehmer-progress 1";

fs::path file_for(const fs::path& folder, Exponent exponent) {
  return folder / fmt::format("M{}.progress", exponent);
}

std::optional<TestSpec> spec_in(const std::vector<std::string_view>& fields, Exponent exponent) {
  if (fields.size() < 6) return {{exponent, all_kinds().front()}};
  const auto squarings = parse_number<std::uint32_t>(fields[5]);
  for (const Kind* kind : all_kinds()) {
    if (fields[4] == kind->name && squarings) return {{exponent, kind, *squarings}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<LiveProgress> LiveProgress::read(const fs::path& folder, Exponent exponent) {
  std::string text;
  try {
    text = read_file(file_for(folder, exponent), 4096);
  } catch (const FileError&) {
    return std::nullopt;
  }
  const auto rows = table_rows(text);
  if (rows.empty() || rows[0].size() < 4 || rows[0][0] != progress_magic) return std::nullopt;
  const auto iteration = parse_number<std::uint32_t>(rows[0][1]);
  const auto pace = parse_number<double>(rows[0][2]);
  const auto spec = spec_in(rows[0], exponent);
  if (!spec || !iteration || *iteration > spec->last_iteration() || !pace ||
      !std::isfinite(*pace) || *pace < 0) {
    return std::nullopt;
  }
  return LiveProgress{*spec, *iteration, *pace, std::string(rows[0][3])};
}

double RecentPace::after(std::uint32_t iterations, double seconds_per_iteration) {
  constexpr double memory_seconds = 3;
  const double seconds = iterations * seconds_per_iteration;
  const double kept = std::exp(-seconds / memory_seconds);
  seconds_ = kept * seconds_ + seconds;
  iterations_ = kept * iterations_ + iterations;
  return seconds_ / iterations_;
}

LiveProgressWriter::LiveProgressWriter(const fs::path& folder, Exponent exponent)
    : file_(file_for(folder, exponent), std::string(progress_magic)) {}

LiveProgressWriter::~LiveProgressWriter() {
  flush();
  file_.remove();
}

void LiveProgressWriter::flush() const {
  if (writing_.valid()) writing_.wait();
}

bool LiveProgressWriter::is_due() const {
  return since_write_.seconds() >= seconds_between_ &&
         (!writing_.valid() ||
          writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
}

void LiveProgressWriter::write(const LiveProgress& progress) {
  flush();
  since_write_ = {};
  seconds_between_ = std::clamp(2 * seconds_between_, 0.25, 5.0);
  const auto text = fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", progress_magic, progress.iteration,
                                progress.seconds_per_iteration, progress.device,
                                progress.spec.kind->name, progress.spec.squarings);
  writing_ = std::async(std::launch::async, [file = file_, text] {
    if (!file.is_stranger()) replace_own_file(file.path(), text);
  });
}

}  // namespace lehmer
