// Gets one finished test's line into the results file, exactly once, whatever the disk does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "app/console.hpp"
#include "run/results_file.hpp"

namespace lehmer {

class ResultRecorder {
 public:
  // Unless it `may_be_there`, it gets a line of its own beside any that is just like it.
  ResultRecorder(std::filesystem::path results_file, Result result, std::uint32_t fft_length,
                 bool may_be_there, Console& console);

  // Unless that has been done. Throws FileError or Interrupted.
  void append(const Assignment& work, const Rights& if_new);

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
