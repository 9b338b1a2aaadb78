// One thing that is said to the console. A card's process sends each to its parent as a line.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "queue/run_record.hpp"
#include "run/context.hpp"

namespace lehmer {

struct CardNews {
  enum class What {
    present,    // it has a worker
    proven,     // it has just computed something right
    working,    // on `exponent`, with any pace and round-off
    idle,       // as far as `exponent` goes
    setback,    // a check has failed
    recovered,  // and the test is past that place
    dead,
    missing,  // which is dead if it has ever been there
    skipped,  // `exponent` is, whatever the card
  };

  static CardNews of(What what, const Gpu* gpu) {
    return gpu != nullptr ? CardNews{what, gpu->index, gpu->name, gpu->pci_bus_id}
                          : CardNews{what, CardStatus::cpu};
  }

  What what = What::present;
  int index = CardStatus::cpu;
  std::string name{};
  std::string pci_bus_id{};
  Exponent exponent = 0;
  double microseconds = 0;
  double round_off = 0;
  std::string cause{};
  std::int64_t next_try = 0;
};

struct Message {
  enum class Form {
    report,
    progress,
    heading,
    bar,  // the event's kind goes before it, and its text after
    warning,
    error,
    recorded,  // a result; only the listeners get this and the next
    news,
  };

  // `take` gets the message, unless the line is none.
  static void decode(std::string_view line, const std::function<void(Message&)>& take);
  [[nodiscard]] std::string encode() const;

  Form form;
  Event event{};
  double fraction = 0;
  CardNews news{};
};

// As --json shows it, without the line end.
std::string json_line(const Event& event);

}  // namespace lehmer
