// Under --wait each GPU has a process of its own. After a fault in a kernel, or a watchdog's
// time-out, CUDA is of no more use in a process, so only a new one brings the card back.
//
// The parent sends an order and then keys down the child's standard input, whose end tells the
// child to stop. The child sends its messages back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/options.hpp"
#include "app/run_services.hpp"

namespace lehmer {

// The last argument of such a child.
inline constexpr const char* card_process_flag = "--for-card";

struct CardOrder {
  // From standard input. Throws UsageError.
  static CardOrder receive();

  // Its card, after a small computation there. A card that has gone changes the others' numbers.
  // Throws what a test's start would.
  [[nodiscard]] Gpu proven_card(const Supervision& supervision) const;

  Gpu gpu;                           // only its number, if the parent has found none
  std::vector<std::size_t> workers;  // their numbers
  std::size_t all_workers;
  std::int64_t finish_stamp;
  IniValues ini;  // the file may have been edited since the run began
};

// The child's side.
void run_for_card(const CardOrder& order, const QueueCommand& command, EngineRequest request,
                  Console& console);

// Until a request to stop or to finish, or until every card needs a person. Then throws the first
// card's ProcessFailure, if one has any.
void run_card_processes(const std::vector<CardOrder>& orders, RunServices& services,
                        Console& console);

}  // namespace lehmer
