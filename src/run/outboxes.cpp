#include "run/outboxes.hpp"

#include <optional>
#include <utility>

#include "base/file_lock.hpp"
#include "base/files.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

// Its settings, which are one folder up if it serves several; or else its list of sent results.
std::optional<fs::path> autoprimenet_file(const Settings& settings) {
  std::error_code absent;
  for (const fs::path& folder : {fs::path("."), folder_of(settings.results_file)}) {
    if (exists(folder / "prime.ini", absent)) return folder / "prime.ini";
    for (const fs::path& file : files_in(folder)) {
      if (file.filename().string().starts_with("results_sent")) return file;
    }
  }
  if (exists(settings.work_file, absent) && fs::exists("../prime.ini", absent))
    return "../prime.ini";
  return std::nullopt;
}

// A name of the user's own is watched only if the settings have it.
bool is_watched(const fs::path& results_file, const fs::path& its_file) {
  const auto name = results_file.filename().string();
  if (name == "results.txt" || name.starts_with("results-") || its_file.extension() != ".ini") {
    return true;
  }
  try {
    return read_file(its_file, 1 << 20).find(name) != std::string::npos;
  } catch (const FileError&) {
    return true;
  }
}

bool is_prime_cofactor(const RecordedResult& line) { return line.is_prime && line.divisor != 1; }

}  // namespace

Outboxes::Outboxes(const Settings& settings, Audience audience, Warn warn)
    : warn_(std::move(warn)) {
  const auto its_file = autoprimenet_file(settings);
  is_private_ = its_file && audience == Audience::user;
  if (!is_private_) all_.push_back({settings.results_file, "proof"});
  if (!its_file) return;
  const bool needs_own_file = is_watched(settings.results_file, *its_file);
  all_.push_back({needs_own_file ? "lehmer-results.txt" : settings.results_file, "lehmer-proofs"});
}

const Outbox& Outboxes::for_result(const Result& result) const {
  return result.is_prime && !result.factors.empty() ? all_.back() : usual();
}

std::vector<RecordedResult> Outboxes::recorded(const TestSpec& test) const {
  std::vector<RecordedResult> lines;
  for (const Outbox& outbox : all_) {
    const FileLock lock(outbox.results_file, warn_);
    for (RecordedResult& line : recorded_results(outbox.results_file, test.exponent, test.kind)) {
      if (&outbox == &usual() || is_prime_cofactor(line)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace lehmer
