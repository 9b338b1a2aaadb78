// Gets one finished test's line into the results file, exactly once, whatever the disk does.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "base/file_lock.hpp"
#include "run/context.hpp"
#include "run/results_file.hpp"

namespace lehmer {

struct ResultRecorder {
  // Unless that has been done. Throws FileError or Interrupted.
  void append(const Assignment& work, const Rights& if_new) {
    if (is_done || result.is_for_nobody) return;
    const FileLock lock(file, warn_on(context.events), context.stop);
    // An append that seems to fail may have worked.
    if (std::exchange(may_be_there, true) && is_recorded(file, result, work)) {
      context.events.notice(fmt::format("This result is in {} already.", file.string()));
    } else {
      append_result(file, result_json(result, fft_length, std::time(nullptr), work.aid), if_new);
    }
    is_done = true;
  }

  // Calls `record`, which must lead to `append`, until it throws no FileError. Meanwhile the result
  // is shown, with `aid`. Only a request to stop ends this early, with that error.
  void insist_on(const std::string& aid, const std::function<void()>& record) const {
    std::string shown;
    for (double pause = 0.25;; pause = std::min(2 * pause, 30.0)) {
      try {
        record();
        if (!shown.empty()) context.events.notice("The result is recorded now.");
        return;
      } catch (const FileError& cause) {
        const auto message = [&](std::string_view next) {
          return fmt::format("{}. {}{}", cause.what(), next,
                             is_done ? ""
                                     : ". The result is " + result_json(result, fft_length,
                                                                        std::time(nullptr), aid));
        };
        if (context.stop()) throw FileError(message("The next run tries again"));
        if (std::exchange(shown, cause.what()) != cause.what()) {
          context.events.warn(message("Trying again until that works"));
        }
      }
      pause_unless_stopped(pause, context.stop);
    }
  }

  const RunContext& context;
  fs::path file;
  Result result;
  FftLength fft_length;
  bool may_be_there;  // otherwise it gets a line of its own, beside any that is just like it
  bool is_done = false;
};

}  // namespace lehmer
