// The one door to CUDA. gpu.cpp is behind it, or no_gpu.cpp in a build without CUDA.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/card_limits.hpp"
#include "engine/engine.hpp"
#include "engine/engine_kind.hpp"
#include "engine/fused/plan.hpp"
#include "engine/memory_sweep.hpp"
#include "engine/ntt/plan.hpp"

namespace lehmer {

struct Gpu {
  int index = 0;
  std::string name;
  int compute_capability = 0;  // 90 for sm_90
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_cache_bytes = 0;
  std::size_t shared_bytes_per_block = 0;
  CardLimits limits = CardLimits::none;
  std::string pci_bus_id{};  // as nvidia-smi shows it, whose numbers differ from `index`
  int core_megahertz = 0;    // both at their peak
  int memory_megahertz = 0;
};

// The versions of the CUDA runtime, cuFFT and the driver, as one line.
std::string cuda_versions();

// At least one; otherwise throws a DeviceUnavailable that names the cause.
std::vector<Gpu> list_gpus();

// Within a GeForce's limits there is no FP64.
inline bool allows(const Gpu& gpu, EngineKind kind) {
  return gpu.limits == CardLimits::none || engine_row(kind).is_exact;
}

// Whether the engine has the length, in a shape that the card has the shared memory for.
inline bool can_run(const Gpu& gpu, EngineKind kind, std::uint32_t fft_length) {
  return allows(gpu, kind) && has_length(kind, fft_length, gpu.shared_bytes_per_block);
}

// What the engine needs besides the driver and cannot load, with the remedy. Nothing if it can run.
std::optional<std::string> missing_library(EngineKind kind);

// Needs can_run(gpu, kind, fft_length), and its library. The engine belongs to the calling thread.
std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, EngineKind kind, Exponent exponent,
                                        std::uint32_t fft_length);

// The fused engine on any plan, tabled or not.
std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, const FusedPlan& plan, Exponent exponent);

// The integer engine in any shape.
std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, const kernels::ntt::Shape& shape,
                                        Exponent exponent);

// As much of `most_bytes` as is free. It belongs to the calling thread.
std::unique_ptr<TestMemory> make_test_memory(const Gpu& gpu, std::size_t most_bytes);

}  // namespace lehmer
