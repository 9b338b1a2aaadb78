// Keeps a run's record up to date from the news of its cards, on a thread of its own.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "app/console.hpp"
#include "queue/run_record.hpp"
#include "run/requests.hpp"

namespace lehmer {

class Journal final : Console::Listener {
 public:
  // Throws FileError. `work_file` is the run's, if it has one that --clean would not look at.
  Journal(const fs::path& folder, const std::optional<fs::path>& work_file,
          const Requests& requests, Console& console);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() override;

 private:
  // What is known of a card of this run besides its entry.
  struct Activity {
    std::map<Exponent, double> paces;
    double round_off = 0;   // the largest since the last sample
    double noted_pace = 0;  // when the record was last found out of date
    bool is_in_trouble = false;
    std::optional<Stopwatch> since_throttle_warning{};
  };

  void hear(const Message& message) override;
  static bool count_trouble(const CardNews& news, CardStatus& card, Activity& activity);
  void update_card(const CardNews& news);
  CardStatus& entry_of(int index);
  void serve();
  void take_samples(std::unique_lock<std::mutex>& lock);
  static std::string throttle_warning(const CardStatus& card, Activity& activity);
  void write(const RunRecord& record);

  RunSlot slot_;
  const Requests& requests_;
  Console& console_;
  std::string host_ = platform::host_name();
  std::mutex mutex_;
  std::condition_variable closing_;
  RunRecord record_ = slot_.earlier();
  std::map<int, Activity> activities_;
  bool has_changed_ = false;  // in more than its figures
  bool must_write_at_end_ = false;
  std::atomic<bool> is_closed_ = false;
  bool has_warned_ = false;
  SideThread sensor_thread_;
  std::thread thread_;
};

}  // namespace lehmer
