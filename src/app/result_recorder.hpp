// Gets one finished test's line into the results file, exactly once, whatever the disk does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/console.hpp"
#include "work/results_file.hpp"

namespace lehmer {

// This result, or else that of the same run for other factors, if it has been recorded. Throws
// FileError or Interrupted.
std::optional<RecordedResult> find_result(const std::filesystem::path& results_file,
                                          const Result& result, Console& console);

class ResultRecorder {
 public:
  // Only a test that was `resumed` can be in the file already. A new one with the same shift gets a
  // line of its own.
  ResultRecorder(std::filesystem::path results_file, Result result, std::uint32_t fft_length,
                 bool resumed, Console& console);

  // Unless that has been done. Throws FileError or Interrupted.
  void append(const std::string& aid);

  // Calls `record`, which must lead to `append`, until it throws no FileError. Meanwhile the result
  // is shown, with `aid`. Only a request to stop ends this early, with that error.
  void insist_on(const std::string& aid, const std::function<void()>& record);

 private:
  [[nodiscard]] std::string line(const std::string& aid) const;

  std::filesystem::path file_;
  Result result_;
  std::uint32_t fft_length_;
  bool may_be_there_;
  bool recorded_ = false;
  Console& console_;
};

}  // namespace lehmer
