// M<p>.progress: where a running test is, for --status. Checkpoints may be minutes old, and know
// nothing of the card that runs the test now.
#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <string>

#include "base/owned_file.hpp"
#include "base/stopwatch.hpp"
#include "run/assignment.hpp"

namespace lehmer {

struct LiveProgress {
  // Nothing if the file is missing or not understood. A killed test leaves one behind, so it means
  // something only while the exponent is claimed.
  static std::optional<LiveProgress> read(const fs::path& folder, Exponent exponent);

  TestSpec spec;
  std::uint32_t iteration = 0;
  double seconds_per_iteration = 0;  // 0 until it is known
  std::string device{};
};

// Seconds per iteration over the last few seconds, for a bar that does not flicker.
class RecentPace {
 public:
  double after(std::uint32_t iterations, double seconds_per_iteration);

 private:
  double seconds_ = 0;
  double iterations_ = 0;
};

// Writes in the background, ignores failures, and removes the file at the end.
class LiveProgressWriter {
 public:
  LiveProgressWriter(const fs::path& folder, Exponent exponent);
  LiveProgressWriter(const LiveProgressWriter&) = delete;
  LiveProgressWriter& operator=(const LiveProgressWriter&) = delete;
  ~LiveProgressWriter();

  // Often at first, and then every few seconds.
  [[nodiscard]] bool is_due() const;
  void write(const LiveProgress& progress);

  // Waits until readers see the last write.
  void flush() const;

 private:
  OwnedFile file_;
  Stopwatch since_write_;
  double seconds_between_ = 0;
  std::future<void> writing_;
};

}  // namespace lehmer
