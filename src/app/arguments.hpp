// The flags that exist, each bound to a typed field.
#pragma once

#include <set>

#include "app/options.hpp"

namespace lehmer {

// One whose meaning depends on the command, which may refuse it by name.
template <class Value = bool>
struct Flag : std::optional<Value> {
  using std::optional<Value>::operator=;

  std::string name;
};

struct Arguments {
  std::optional<PrintCommand> print;  // and then nothing else has been read
  std::vector<std::string> words;     // that belong to no flag
  Settings settings;                  // the ini file's, under the flags that are not below
  EngineRequest engine;
  std::set<std::string> flag_names;  // without their dashes

  Flag<> prp, pm1, send, status, wait, info, bench, compare, report;
  Flag<> json, no_files, html, prometheus, pause, resume, finish, clean;
  Flag<std::string> on_result, on_error;
  Flag<std::string> shift, factors;  // what is valid depends on the exponent
  Flag<std::string> fft_length;
  Flag<std::uint32_t> iterations, proof_power, workers, worker, threads;
  Flag<Bound> b1, b2;
  Flag<double> proof_disk_gb, time_limit;
  Flag<fs::path> proof_folder, verify, output;
  Flag<Devices> devices;
  Flag<SelfTestCommand> self_test;
  Flag<MemoryTestCommand> memory_test;
  Flag<TuneCommand> cufft_bench, thread_bench;
};

// Without the program's name. Throws UsageError, or FileError for the ini file.
Arguments read_arguments(std::vector<std::string> words, const Warn& warn,
                         const IniValues* ini_values);

}  // namespace lehmer
