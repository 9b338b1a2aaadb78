#include <fmt/format.h>
#include <gmp.h>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "base/version.hpp"

namespace lehmer {

void print_info(const EngineRequest& request, Console& console) {
  const auto cuda = cuda_versions();
  console.report(
      {"build",
       fmt::format("{} {}; GMP {}; {}", program_name, program_version, gmp_version, cuda),
       {{"version", program_version}, {"gmp", gmp_version}, {"cuda", cuda}}});
  try {
    for (const Gpu& gpu : list_gpus_within(supervision_of(request))) {
      const auto bytes = [](std::size_t count) { return static_cast<std::int64_t>(count); };
      console.report(
          {"device",
           fmt::format(
               "GPU {}: {}, PCI {}, sm_{}, {} multiprocessors, {} MiB memory, {} KiB L2 cache, {} "
               "KiB shared memory per block",
               gpu.index, gpu.name, gpu.pci_bus_id, gpu.compute_capability, gpu.multiprocessors,
               gpu.memory_bytes >> 20, gpu.l2_cache_bytes >> 10, gpu.shared_bytes_per_block >> 10),
           {{"index", gpu.index},
            {"name", gpu.name},
            {"pci-bus-id", gpu.pci_bus_id},
            {"compute-capability", gpu.compute_capability},
            {"multiprocessors", gpu.multiprocessors},
            {"core-megahertz", gpu.core_megahertz},
            {"memory-bytes", bytes(gpu.memory_bytes)},
            {"l2-cache-bytes", bytes(gpu.l2_cache_bytes)},
            {"shared-bytes-per-block", bytes(gpu.shared_bytes_per_block)}}});
    }
  } catch (const DeviceUnavailable& cause) {
    console.notice(fmt::format("No GPU: {}.", cause.what()));
  }
}

}  // namespace lehmer
