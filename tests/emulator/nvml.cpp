// NVIDIA's management library, for the emulator's cards. The second is hot, and gives no power.
#include <array>
#include <cstdint>
#include <string_view>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;
std::array<std::string_view, 2> bus_ids{"00000000:3B:00.0", "00000000:3C:00.0"};

bool is_first(const void* card) { return card == bus_ids.data(); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, void** card) {
  for (std::string_view& known : bus_ids) {
    if (known != bus_id) continue;
    *card = &known;
    return 0;
  }
  return not_found;
}

int nvmlDeviceGetTemperature(void* card, int /*sensor*/, unsigned* degrees) {
  *degrees = is_first(card) ? 61 : 89;
  return 0;
}

int nvmlDeviceGetPowerUsage(void* card, unsigned* milliwatts) {
  *milliwatts = 250'400;
  return is_first(card) ? 0 : not_supported;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* card, std::uint64_t* bits) {
  *bits = is_first(card) ? 0x02 : 0x24;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
