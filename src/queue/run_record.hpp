// lehmer-runs/<slot>.json: what a run knows of its cards, for --status. A run holds the first free
// slot, and carries on the history that it finds there. docs/formats.md has the format.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/owned_file.hpp"
#include "math/exponent.hpp"
#include "platform/platform.hpp"

namespace lehmer {

struct Sensors {
  std::optional<double> celsius;
  std::optional<double> watts;
  std::optional<std::vector<std::string>> throttling;  // what holds the clocks down
};

struct CardStatus {
  static constexpr int cpu = -1;

  // A dead card has failed, and has not worked since. One that is off has no run.
  enum class State { off, dead, idle, working };

  // 0 stands for a value that is not known.
  struct Sample {
    std::int64_t time;
    double microseconds;
    double round_off;
    double celsius;
  };

  [[nodiscard]] const char* state_name() const;
  [[nodiscard]] std::string title() const;  // "GPU 0", or "CPU"
  [[nodiscard]] bool is_same_card(const CardStatus& other) const {
    return host == other.host && index == other.index;
  }

  // The history keeps a month, in the less detail the older it is.
  void add(Sample sample);

  std::string host{};
  int index = cpu;
  std::string name{};
  std::string pci_bus_id{};
  State state = State::off;
  std::int64_t updated = 0;  // in Unix time, as are the other times
  Exponent exponent = 0;     // and its pace, if it is working
  double microseconds = 0;
  Sensors sensors{};
  std::uint32_t errors = 0;
  std::uint32_t recoveries = 0;
  std::string last_error{};
  std::int64_t last_error_time = 0;
  std::int64_t next_try = 0;  // of a dead one, if there will be any
  std::vector<Sample> history{};
};

struct RunRecord {
  // Throws std::exception.
  static RunRecord decode(std::string_view text);
  [[nodiscard]] std::string encode() const;

  // Of all the folder's runs, past and present, with one entry for each card. Changes nothing.
  static RunRecord of_folder(const fs::path& folder);

  std::vector<CardStatus> cards{};
  std::set<std::string> work_files{};         // that have been served from this folder
  std::map<Exponent, std::string> skipped{};  // by a run that is going on, and why
  bool is_finishing = false;
  bool is_running = false;  // not stored: the slot's lock tells
};

class RunSlot {
 public:
  // Throws FileError.
  explicit RunSlot(const fs::path& folder);

  // What the last holder left, as of a run that has ended.
  [[nodiscard]] RunRecord earlier() const;

  // Throws FileError.
  void write(const RunRecord& record, const Warn& warn) const;

 private:
  std::unique_ptr<platform::ByteLock> lock_;
  fs::path file_;
};

}  // namespace lehmer
