// What surrounds the tests of one command: signals, the log, the record for --status, requests from
// outside, the time limit and the keys.
#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "app/console.hpp"
#include "app/journal.hpp"
#include "app/settings.hpp"
#include "run/requests.hpp"

namespace lehmer {

class RunServices {
 public:
  enum class Scope {
    folder,
    no_files,
    card,  // in a card's process, whose parent has the rest
  };

  RunServices(const Settings& given, Console& console, Scope scope = Scope::folder,
              std::int64_t finish_stamp = Requests::finish_stamp("."));

  // For work of that file, or of the command line if it is empty.
  [[nodiscard]] TestPlan plan_for(const Assignment& work, const EngineRequest& request,
                                  const fs::path& work_file = {});

  // If the settings ask for that. `pass_on` gets each key that has been taken.
  void listen_for_keys(std::function<void(char)> pass_on = [](char) {});

  LiveSettings settings;
  Requests requests;

 private:
  Console& console_;
  std::optional<Journal> journal_;
  std::jthread timer_;
  std::jthread keys_;
};

// Tells the console that the card of `request` is dead, if `cause` means that.
void note_failure(const std::exception& cause, const EngineRequest& request, Console& console);

}  // namespace lehmer
