// What a user asks of the runs in a folder, from outside them: to pause, or to finish and exit. The
// requests are files, so they reach a service, and the runs of other machines.
#pragma once

#include <cstdint>
#include <mutex>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/stopwatch.hpp"

namespace lehmer {

class Requests {
 public:
  enum class Request { pause, resume, finish };

  // A pause lasts until `resume`, which takes back both others. Throws FileError.
  static void make(Request request, const fs::path& folder, const Warn& warn);

  static bool is_paused(const fs::path& folder);

  // Tells one request to finish from another; 0 if there is none.
  static std::int64_t finish_stamp(const fs::path& folder);

  // The request to finish that has `earlier_stamp` was meant for an earlier run.
  Requests(fs::path folder, std::int64_t earlier_stamp)
      : folder_(std::move(folder)), earlier_stamp_(earlier_stamp) {}

  [[nodiscard]] std::int64_t earlier_stamp() const { return earlier_stamp_; }

  // Any thread may ask. The first is cheap enough for every batch.
  bool is_paused();
  [[nodiscard]] bool is_finishing() const;

 private:
  fs::path folder_;
  std::int64_t earlier_stamp_;
  std::mutex mutex_;
  Stopwatch since_look_;
  bool was_paused_ = is_paused(folder_);
};

}  // namespace lehmer
