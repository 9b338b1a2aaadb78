// The names, types and bits are those of nvml.h, which not every CUDA Toolkit has.
#include "app/sensors.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "platform/shared_library.hpp"

namespace lehmer {
namespace {

// Being idle, or set to other clocks by the user, is no throttling.
constexpr std::array<std::pair<std::uint64_t, const char*>, 4> throttle_reasons{{
    {0x04, power_limit},
    {0x20 | 0x40, "heat"},
    {0x80, "power supply"},
    {0x08, "hardware slowdown"},
}};

// Each returns 0 if it has worked.
struct Nvml {
  Nvml() {
    const platform::SharedLibrary library(platform::nvml_file);
    library.find(start, "nvmlInit_v2");
    library.find(end, "nvmlShutdown");
    library.find(find_card, "nvmlDeviceGetHandleByPciBusId_v2");
    library.find(temperature, "nvmlDeviceGetTemperature");
    library.find(power, "nvmlDeviceGetPowerUsage");
    library.find(throttling, "nvmlDeviceGetCurrentClocksThrottleReasons");
  }

  [[nodiscard]] Sensors read(void* card) const {
    Sensors sensors;
    if (unsigned degrees = 0; temperature(card, 0, &degrees) == 0) sensors.celsius = degrees;
    if (unsigned milliwatts = 0; power(card, &milliwatts) == 0) sensors.watts = milliwatts / 1e3;
    if (std::uint64_t bits = 0; throttling(card, &bits) == 0) {
      sensors.throttling.emplace();
      for (const auto& [mask, name] : throttle_reasons) {
        if ((bits & mask) != 0) sensors.throttling->emplace_back(name);
      }
    }
    return sensors;
  }

  int (*start)() = nullptr;
  int (*end)() = nullptr;
  int (*find_card)(const char* pci_bus_id, void** card) = nullptr;
  int (*temperature)(void* card, int sensor, unsigned* degrees) = nullptr;
  int (*power)(void* card, unsigned* milliwatts) = nullptr;
  int (*throttling)(void* card, std::uint64_t* bits) = nullptr;
};

}  // namespace

// The library is started for each reading, so that it finds a card that has come back.
Sensors read_sensors(const std::string& pci_bus_id) {
  try {
    static const Nvml nvml;
    if (nvml.start() != 0) return {};
    void* card = nullptr;
    Sensors sensors = nvml.find_card(pci_bus_id.c_str(), &card) == 0 ? nvml.read(card) : Sensors{};
    nvml.end();
    return sensors;
  } catch (const FileError&) {
    return {};
  }
}

}  // namespace lehmer
