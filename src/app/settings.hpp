// What the ini file sets, the command line overrides, and the keys change during a run.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "kinds/kinds.hpp"
#include "run/plan.hpp"

namespace lehmer {

inline constexpr const char* log_file = "lehmer.log";

// With neither, the choice is left to the engine factory.
struct Devices {
  // "all", or numbers with commas. Throws a UsageError about the setting `name`.
  static Devices parse(std::string_view name, std::string_view text);

  bool all = false;
  std::vector<int> listed;
};

// CUDALucas's report lines.
struct OutputStyle {
  int header_interval = 0;  // 0 asks for the classic line
  std::string header;
  std::string line;
};

// By key, without quotes and comments.
using IniValues = std::map<std::string, std::string>;

struct Settings {
  static constexpr std::uint32_t max_error_limit = 47;

  // "0" leaves the choice to the program.
  void set_fft_length(std::string_view text);

  // A work file of AutoPrimeNet's --prpll mode brings its worker's number and its results file.
  // Throws a UsageError if a file would have two jobs.
  void use_work_file(fs::path file);

  // Those that `lehmer FILE` would have.
  [[nodiscard]] Settings for_work_file(const fs::path& file) const;

  // 0 leaves it to the clock.
  void set_checkpoint_interval(std::uint32_t iterations) {
    test.checkpoint_interval = iterations != 0 ? iterations : TestSettings::by_the_clock;
  }

  // In hundredths; it is moved into its range, as CUDALucas does.
  void set_error_limit(std::uint32_t limit);
  [[nodiscard]] std::uint32_t error_limit() const;

  fs::path ini_file = "CUDALucas.ini";
  std::shared_ptr<const IniValues> ini_values = std::make_shared<IniValues>();
  fs::path work_file = "worktodo.txt";
  fs::path results_file = "results.txt";
  std::optional<std::uint32_t> worker_number;  // AutoPrimeNet's, in its --prpll mode
  fs::path keep_folder = "savefiles";
  bool keep_checkpoints = false;
  bool print_info = false;
  bool keys = false;
  Devices devices;
  FftLength fft_length;  // a wish, dropped for an exponent that it cannot hold
  TestSettings test;
  ProofWishes proof;
  Pm1Wishes pm1;
  Author author;
  std::optional<double> time_limit;  // in seconds
  bool polite = false;
  std::uint32_t polite_interval = 1;
  std::uint32_t error_reset_percent = 85;
  std::optional<OutputStyle> output;

  // The names under which the user gave settings that no engine has, and that the CPU engine lacks.
  std::vector<std::string> meaningless;
  std::vector<std::string> gpu_only;

  // Requests from the keyboard, counted so that every worker sees each of them.
  int length_steps = 0;
  int estimate_resets = 0;
};

// Settings that one thread changes while others work by them.
class LiveSettings {
 public:
  explicit LiveSettings(Settings settings)
      : wishes_{settings.proof, settings.pm1}, settings_(std::move(settings)) {}

  [[nodiscard]] Settings get() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  void set(Settings settings) {
    const std::scoped_lock lock(mutex_);
    settings_ = std::move(settings);
  }

  // It follows these settings, which must outlive it. An empty `work_file` stands for theirs.
  [[nodiscard]] TestPlan plan_for(const Assignment& work, const EngineRequest& request,
                                  const fs::path& work_file) const;

 private:
  KindWishes wishes_;
  mutable std::mutex mutex_;
  Settings settings_;
};

inline constexpr std::uint32_t max_count = 0x7FFF'FFFF;

// Strictly decimal. Both throw a UsageError about the setting `name`.
std::uint32_t parse_count(std::string_view name, std::string_view text, std::uint32_t least,
                          std::uint32_t most = max_count);
double parse_gigabytes(std::string_view name, std::string_view text);

// 90 (seconds), 45m, 1h30m, 2d or 1:30:00. Throws as above.
double parse_duration(std::string_view name, std::string_view text);

// Of a user or a computer, for a result line. Throws as above.
std::string parse_name(std::string_view name, std::string_view text);

// The defaults, with an ini file's settings. A line that sets nothing is passed to `warn`. A value
// that cannot be used throws UsageError; a file that cannot, FileError.
Settings read_ini_file(const fs::path& file, const Warn& warn);

// The same, from what an earlier reading of that file has found.
Settings settings_from(const IniValues& values, const fs::path& file);

// The ini keys that have an effect.
std::vector<std::string> ini_key_names();

}  // namespace lehmer
