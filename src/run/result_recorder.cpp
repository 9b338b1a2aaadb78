#include "run/result_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file_lock.hpp"
#include "base/stop.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

}  // namespace

ResultRecorder::ResultRecorder(fs::path results_file, Result result, std::uint32_t fft_length,
                               bool may_be_there, Console& console)
    : file_(std::move(results_file)),
      result_(std::move(result)),
      fft_length_(fft_length),
      may_be_there_(may_be_there),
      console_(console) {}

void ResultRecorder::append(const Assignment& work, const Rights& if_new) {
  if (recorded_) return;
  const FileLock lock(file_, warn_on(console_));
  // An append that seems to fail may have worked.
  if (std::exchange(may_be_there_, true) && is_recorded(file_, result_, work)) {
    console_.notice(fmt::format("This result is in {} already.", file_.string()));
  } else {
    append_result(file_, line(work.aid), if_new);
  }
  recorded_ = true;
}

void ResultRecorder::insist_on(const std::string& aid, const std::function<void()>& record) {
  std::string shown;
  for (double pause = 0.25;; pause = std::min(2 * pause, 30.0)) {
    try {
      record();
      if (!shown.empty()) console_.notice("The result is recorded now.");
      return;
    } catch (const FileError& cause) {
      const auto message = [&](std::string_view next) {
        return fmt::format("{}. {}{}", cause.what(), next,
                           recorded_ ? "" : ". The result is " + line(aid));
      };
      if (platform::stop_requested()) throw FileError(message("The next run tries again"));
      if (std::exchange(shown, cause.what()) != cause.what()) {
        console_.warn(message("Trying again until that works"));
      }
    }
    pause_unless_stopped(pause);
  }
}

std::string ResultRecorder::line(const std::string& aid) const {
  return result_json(result_, fft_length_, std::time(nullptr), aid);
}

}  // namespace lehmer
