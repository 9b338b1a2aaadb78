#include "app/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/errors.hpp"
#include "base/file_lock.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "math/length_limits.hpp"
#include "queue/work_file.hpp"

namespace lehmer {
namespace {

bool is_one_file(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  const auto resolved = [&](const auto& path) {
    return weakly_canonical(absolute(end_of_links(path)), absent);
  };
  return equivalent(one, other, absent) || (resolved(one) == resolved(other) && !absent);
}

void refuse_files_with_two_jobs(const Settings& settings) {
  std::vector<std::pair<fs::path, std::string_view>> files{{settings.work_file, "work file"},
                                                           {settings.results_file, "results file"},
                                                           {settings.ini_file, "ini file"},
                                                           {log_file, "log"},
                                                           {anchor_name, "lock"}};
  for (auto& file : WorkFile::add_files_of(settings.work_file)) {
    files.emplace_back(std::move(file), "add file");
  }
  for (std::size_t i = 0; i < 2; ++i) {
    for (const auto& [other, job] : std::span(files).subspan(i + 1)) {
      if (!is_one_file(files[i].first, other)) continue;
      throw UsageError(fmt::format("{} cannot be both the {} and the {}", files[i].first.string(),
                                   files[i].second, job));
    }
  }
}

}  // namespace

Devices Devices::parse(std::string_view name, std::string_view text) {
  Devices devices;
  devices.all = lower_case(text) == "all";
  for (std::size_t start = 0; !devices.all && start <= text.size();) {
    const auto item = text.substr(start, text.find(',', start) - start);
    start += item.size() + 1;
    const auto index = parse_number<std::uint16_t>(trimmed(item));
    if (!index) {
      throw UsageError(fmt::format("{} needs a GPU's number, a list such as 0,2,3, or all; not {}",
                                   name, in_quotes(text)));
    }
    if (std::ranges::count(devices.listed, *index) != 0) {
      throw UsageError(
          fmt::format("{} lists GPU {} twice; --workers sets the number of tests", name, *index));
    }
    devices.listed.push_back(*index);
  }
  return devices;
}

void Settings::set_fft_length(std::string_view text) {
  fft_length = text == "0" ? std::nullopt : std::optional(parse_fft_length(text));
}

void Settings::use_work_file(fs::path file) {
  work_file = std::move(file);
  worker_number = WorkFile::worker_number_of(work_file);
  // Nearly every ini file names the default.
  if (worker_number && results_file == Settings{}.results_file) {
    results_file = work_file.parent_path() / fmt::format("results-{}.txt", *worker_number);
  }
  refuse_files_with_two_jobs(*this);
}

void Settings::set_error_limit(std::uint32_t limit) {
  test.round_off_limit = static_cast<float>(std::clamp(limit, 1U, max_error_limit)) / 100;
}

std::uint32_t Settings::error_limit() const {
  return static_cast<std::uint32_t>(std::lround(100 * test.round_off_limit));
}

TestPlan LiveSettings::plan_for(const Assignment& work, const EngineRequest& request) const {
  const auto controls = [this] {
    const Settings now = get();
    RunControls wanted{now.test, {}, now.length_steps, now.estimate_resets};
    if (now.keep_checkpoints) wanted.keep_folder = now.keep_folder;
    if (now.polite && now.polite_interval != 0) wanted.test.max_batch = now.polite_interval;
    return wanted;
  };
  const Settings now = get();
  return {work,          request,          wishes_,           controls,
          now.work_file, now.results_file, now.worker_number, now.fft_length};
}

std::uint32_t parse_count(std::string_view name, std::string_view text, std::uint32_t least,
                          std::uint32_t most) {
  const auto value = parse_number<std::uint32_t>(text);
  if (!value || *value < least || *value > most) {
    throw UsageError(fmt::format("{} needs a whole number from {} to {}, not {}", name, least, most,
                                 in_quotes(text)));
  }
  return *value;
}

double parse_gigabytes(std::string_view name, std::string_view text) {
  const auto value = parse_number<double>(text, std::chars_format::fixed);
  if (!value || !std::isfinite(*value) || *value < 0) {
    throw UsageError(fmt::format("{} needs a number of gigabytes, such as 20 or 0.5, not {}", name,
                                 in_quotes(text)));
  }
  return *value;
}

}  // namespace lehmer
