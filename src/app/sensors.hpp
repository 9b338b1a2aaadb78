#pragma once

#include <string>

#include "queue/run_record.hpp"

namespace lehmer {

inline constexpr const char* power_limit = "power limit";

// Those that NVIDIA's management library gives of the card. It may hang with a card that has.
Sensors read_sensors(const std::string& pci_bus_id);

}  // namespace lehmer
