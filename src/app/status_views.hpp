// The views of a folder's status, and the words that they share.
#pragma once

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "kinds/prp/proof/leftovers.hpp"
#include "queue/status.hpp"

namespace lehmer {

struct FolderStatus : QueueStatus {
  std::vector<LeftoverResidues> leftovers;
  std::int64_t time;
};

// A page that needs no other file. It shows no assignment ID, since it may be published.
std::string status_page(const FolderStatus& status);

// In Prometheus's text format.
std::string status_metrics(const FolderStatus& status);

inline std::string local_time_text(std::int64_t time) {
  return fmt::format("{:%Y-%m-%d %H:%M}", platform::local_time(static_cast<std::time_t>(time)));
}

inline std::string throttling_text(const Sensors& sensors) {
  return fmt::format("{}",
                     fmt::join(sensors.throttling.value_or(std::vector<std::string>{}), ", "));
}

inline std::string card_label(const CardStatus& card) {
  return card.title() + (card.name.empty() ? "" : " (" + card.name + ")") + " on " + card.host;
}

// Each is empty if there is nothing to say.
std::string trouble_text(const CardStatus& card, std::int64_t now);
std::string request_text(const QueueStatus& status);

std::string lock_text(const ForeignLock& lock);
std::string total_text(const FolderStatus& status);

}  // namespace lehmer
