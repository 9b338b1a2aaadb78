#include "app/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

Settings Settings::for_work_file(const fs::path& file) const {
  Settings settings = *this;
  if (file == work_file) return settings;
  if (worker_number || WorkFile::worker_number_of(file)) {
    settings.results_file = Settings{}.results_file;
  }
  settings.use_work_file(file);
  return settings;
}

void Settings::set_error_limit(std::uint32_t limit) {
  test.round_off_limit = static_cast<float>(std::clamp(limit, 1U, max_error_limit)) / 100;
}

std::uint32_t Settings::error_limit() const {
  return static_cast<std::uint32_t>(std::lround(100 * test.round_off_limit));
}

TestPlan LiveSettings::plan_for(const Assignment& work, const EngineRequest& request,
                                const fs::path& work_file) const {
  const auto controls = [this] {
    const Settings now = get();
    RunControls wanted{now.test, {}, now.length_steps, now.estimate_resets};
    if (now.keep_checkpoints) wanted.keep_folder = now.keep_folder;
    if (now.polite && now.polite_interval != 0) wanted.test.max_batch = now.polite_interval;
    return wanted;
  };
  const Settings now = work_file.empty() ? get() : get().for_work_file(work_file);
  TestPlan plan{work,          request,          wishes_,           controls,
                now.work_file, now.results_file, now.worker_number, now.fft_length};
  plan.author = now.author;
  return plan;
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

double parse_duration(std::string_view name, std::string_view text) {
  constexpr std::array unit_seconds{86400, 3600, 60, 1};
  auto rest = lower_case(trimmed(text));
  if (std::ranges::count(rest, ':') == 2) {
    std::ranges::replace(rest, '-', 'd');  // Slurm's days
    rest[rest.find(':')] = 'h';
    rest[rest.find(':')] = 'm';
    rest += 's';
  } else if (parse_number<double>(rest)) {
    rest += 's';
  }
  double seconds = 0;
  while (!rest.empty()) {
    const auto end = std::min(rest.find_first_not_of("0123456789."), rest.size() - 1);
    const auto number = parse_number<double>(rest.substr(0, end));
    const auto unit = std::string_view("dhms").find(rest[end]);
    if (!number || unit == std::string_view::npos) break;
    seconds += *number * unit_seconds.at(unit);
    rest.erase(0, end + 1);
  }
  if (rest.empty() && seconds > 0 && seconds < 1e9) return seconds;
  throw UsageError(fmt::format("{} needs a time such as 90s, 45m, 1h30m, 2d or 1:30:00, not {}",
                               name, in_quotes(text)));
}

// AutoPrimeNet tells programs' results apart by a search for these words anywhere in the line.
std::string parse_name(std::string_view name, std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.empty() || text.size() > longest || printable(text) != text) {
    throw UsageError(fmt::format("{} needs a name of 1 to {} bytes of plain UTF-8 text, not {}",
                                 name, longest, in_quotes(text)));
  }
  if (text.find("CUDALucas v") != std::string_view::npos ||
      text.find("CUDAPm1 v") != std::string_view::npos) {
    throw UsageError(fmt::format("with {} as {}, AutoPrimeNet would misread every result",
                                 in_quotes(text), name));
  }
  return std::string(text);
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
