// Where a test's result and its uploads go. AutoPrimeNet sends whatever reaches the usual places,
// so in its folder there is a second pair, for what must not be sent.
#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "run/context.hpp"
#include "run/plan.hpp"
#include "run/results_file.hpp"

namespace lehmer {

inline constexpr const char* unsent_results_file = "lehmer-results.txt";

struct Outbox {
  fs::path results_file;
  bool is_hidden;  // from AutoPrimeNet
};

class Outboxes {
 public:
  Outboxes(const TestPlan& plan, const RunContext& context)
      : context_(context),
        its_file_(autoprimenet_file(plan, context.folder)),
        is_numbered_(plan.worker_number),
        others_(plan.other_results_files) {
    if (!its_file_ || plan.audience == TestPlan::Audience::gimps) {
      all_.push_back({plan.results_file, false});
    }
    if (!its_file_) return;
    const bool needs_own_file = is_watched(plan.results_file, *its_file_);
    all_.push_back({needs_own_file ? context.file(unsent_results_file) : plan.results_file, true});
  }

  // None, for a test that writes no file.
  explicit Outboxes(const RunContext& context) : context_(context), is_numbered_(false) {}

  // For all but a cofactor that is a probable prime, which AutoPrimeNet would announce as a new
  // Mersenne prime.
  [[nodiscard]] const Outbox& usual() const { return all_.front(); }

  [[nodiscard]] const Outbox& for_result(const Result& result) const {
    return result.is_prime() && !result.factors.empty() ? all_.back() : usual();
  }

  [[nodiscard]] const std::vector<Outbox>& all() const { return all_; }

  // Whether AutoPrimeNet is there to send the usual results.
  [[nodiscard]] bool is_sent() const { return (its_file_ || is_numbered_) && !usual().is_hidden; }

  // Its settings, if it sends them.
  [[nodiscard]] std::optional<fs::path> prime_ini() const {
    return is_sent() && its_file_ && its_file_->extension() == ".ini" ? its_file_ : std::nullopt;
  }

  // Throws FileError or Interrupted.
  [[nodiscard]] std::vector<RecordedResult> recorded(const TestSpec& test) const {
    std::vector<RecordedResult> lines;
    for (const Outbox& outbox : all_) {
      const FileLock lock(outbox.results_file, warn_on(context_.events), context_.stop);
      for (RecordedResult& line : recorded_results(outbox.results_file, test)) {
        if (&outbox == &usual() || is_prime_cofactor(line)) lines.push_back(std::move(line));
      }
    }
    for (const fs::path& file : others_) {
      if (file == usual().results_file) continue;
      std::ranges::move(recorded_results(file, test), std::back_inserter(lines));
    }
    return lines;
  }

 private:
  // Its settings, which are one folder up if it serves several; or else its list of sent results.
  static std::optional<fs::path> autoprimenet_file(const TestPlan& plan, const fs::path& here) {
    std::error_code absent;
    for (const fs::path& folder : {here, folder_of(plan.results_file)}) {
      if (exists(folder / "prime.ini", absent)) return folder / "prime.ini";
      for (const fs::path& file : files_in(folder)) {
        if (file.filename().string().starts_with("results_sent")) return file;
      }
    }
    auto above = here / "../prime.ini";
    if (exists(plan.work_file, absent) && exists(above, absent)) return above;
    return std::nullopt;
  }

  // A name of the user's own is watched only if the settings have it.
  static bool is_watched(const fs::path& results_file, const fs::path& its_file) {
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

  static bool is_prime_cofactor(const RecordedResult& line) {
    return line.is_prime && line.divisor != 1;
  }

  std::vector<Outbox> all_;
  const RunContext& context_;
  std::optional<fs::path> its_file_;
  bool is_numbered_;
  std::vector<fs::path> others_;
};

}  // namespace lehmer
