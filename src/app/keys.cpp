// CUDALucas's interactive keys.
#include <fmt/format.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/settings.hpp"
#include "base/errors.hpp"

namespace lehmer {
namespace {

enum class Way { down, up };

// The neighbour of n in 1, 2, 5, 10, 20, ..., 10^9.
std::uint32_t step(std::uint32_t n, Way way) {
  std::uint32_t below = 1;
  for (std::uint32_t power = 1; power < 1'000'000'000; power *= 10) {
    for (const std::uint32_t rung : {2 * power, 5 * power, 10 * power}) {
      if (way == Way::up && rung > n) return rung;
      if (rung < n) below = rung;
    }
  }
  return way == Way::up ? n : below;
}

std::uint32_t nudge(std::uint32_t n, Way way, std::uint32_t by, std::uint32_t least,
                    std::uint32_t most) {
  if (way == Way::up) return std::min(n + by, most);
  return n >= least + by ? n - by : std::min(n, least);
}

std::uint32_t next_polite_interval(std::uint32_t n, Way way) {
  constexpr std::uint32_t longest = 100;
  if (way == Way::up) return n >= longest ? 1 : step(n, way);
  return n <= 1 ? longest : step(n, way);
}

std::string polite_text(const Settings& s) {
  return fmt::format("Polite={:d} PoliteValue={}", s.polite, s.polite_interval);
}

std::string keep_text(const Settings& s) {
  return fmt::format("SaveAllCheckpoints={:d} SaveFolder={}", s.keep_checkpoints,
                     s.keep_folder.string());
}

std::string checkpoint_text(const Settings& s) {
  const auto interval = s.test.checkpoint_interval;
  return fmt::format("CheckpointIterations={}",
                     interval == TestSettings::by_the_clock ? 0 : interval);
}

constexpr const char* key_list =
    "Keys, where upper case raises a setting and lower case lowers it:\n"
    "  T t  iterations between checkpoints     s  keep every checkpoint, or not\n"
    "  Y y  iterations between reports         p  be polite, or not\n"
    "  F f  the FFT length                     n  estimate the time left anew\n"
    "  I i  the round-off limit                m  read the output settings again\n"
    "  R r  ErrorReset                         z  show the settings\n"
    "  O o  iterations between polite waits    ?  show this list\n"
    "Ctrl-C saves and exits.";

std::string settings_text(const Settings& s) {
  return fmt::format(
      "Settings (ini file {}):\n  WorkFile={} ResultsFile={}\n  {} "
      "ReportIterations={}\n  ErrorLimit={} ErrorReset={}\n  {}\n  {}",
      s.ini_file.string(), s.work_file.string(), s.results_file.string(), checkpoint_text(s),
      s.test.report_interval, s.error_limit(), s.error_reset_percent, polite_text(s), keep_text(s));
}

std::string reread_output(Settings& settings) {
  try {
    settings.output = read_ini_file(settings.ini_file, [](const std::string& /*text*/) {}).output;
    return fmt::format("The output settings are now those of {}.", settings.ini_file.string());
  } catch (const Error& cause) {
    return fmt::format("The output settings stay: {}.", cause.what());
  }
}

// The keys whose upper case raises a setting, and whose lower case lowers it.
std::string apply_step(char lower, Way way, Settings& s) {
  switch (lower) {
    case 't':
      // From the clock, the first step starts at CUDALucas's default.
      if (s.test.checkpoint_interval == TestSettings::by_the_clock)
        s.test.checkpoint_interval = 100'000;
      s.test.checkpoint_interval = step(s.test.checkpoint_interval, way);
      return checkpoint_text(s);
    case 'y':
      s.test.report_interval = step(s.test.report_interval, way);
      return fmt::format("ReportIterations={}", s.test.report_interval);
    case 'i':
      s.set_error_limit(nudge(s.error_limit(), way, 1, 20, Settings::max_error_limit));
      return fmt::format("ErrorLimit={}", s.error_limit());
    case 'r':
      s.error_reset_percent = nudge(s.error_reset_percent, way, 5, 0, 100);
      return fmt::format("ErrorReset={}", s.error_reset_percent);
    case 'o':
      s.polite_interval = next_polite_interval(s.polite_interval, way);
      return polite_text(s);
    case 'f':
      s.length_steps += way == Way::up ? 1 : -1;
      return way == Way::up ? "Trying a longer FFT." : "Trying a shorter FFT.";
    case 'u':
      return "That key has no effect: every iteration is checked exactly.";
    case 'w':
    case 'e':
      return "That key has no effect: the engines have no block sizes to set.";
    case 'q':
      return "That key has no effect. Ctrl-C saves and exits.";
    default:
      return "";
  }
}

}  // namespace

std::string apply_key(char key, Settings& settings) {
  switch (key) {
    case 'p':
      settings.polite = !settings.polite;
      return polite_text(settings);
    case 's':
      settings.keep_checkpoints = !settings.keep_checkpoints;
      return keep_text(settings);
    case 'b':
      return "That key has no effect: carries are always wide enough.";
    case 'x':
      return "That key has no effect: the CPU always sleeps while the GPU works.";
    case 'n':
      ++settings.estimate_resets;
      return "The estimate of the time left starts again.";
    case 'z':
      return settings_text(settings);
    case '?':
      return key_list;
    case 'm':
      return reread_output(settings);
    default:
      const bool upper = 'A' <= key && key <= 'Z';
      return apply_step(upper ? static_cast<char>(key - 'A' + 'a') : key,
                        upper ? Way::up : Way::down, settings);
  }
}

}  // namespace lehmer
