#include "engine/gpu.hpp"

#include <cuda_runtime.h>
#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "base/errors.hpp"
#include "cuda/cufft_library.hpp"
#include "cuda/handles.hpp"
#include "engine/cufft/cufft_engine.hpp"
#include "engine/fused/fused_engine.hpp"
#include "engine/ntt/ntt_engine.hpp"

namespace lehmer {
namespace {

using cuda::version_text;

// 0 without a driver.
int driver_version() {
  int version = 0;
  cuda::check(cudaDriverGetVersion(&version), "asking for the driver's version");
  return version;
}

std::string why_no_gpu(cudaError_t status) {
  if (driver_version() == 0) return "there is no NVIDIA driver: install " + cuda::needed_driver();
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports only CUDA " + version_text(driver_version()) + ": install " +
           cuda::needed_driver();
  }
  return cudaGetErrorString(status);
}

// Asked first, because cuFFT gives no cause when it fails on such a card.
void refuse_dropped_card(const Gpu& gpu) {
  if (CUDART_VERSION < 13000 || gpu.compute_capability >= 75) return;
  throw DeviceUnavailable(gpu.name + " (sm_" + std::to_string(gpu.compute_capability) +
                          ") is too old for CUDA " + version_text(CUDART_VERSION) + ": " +
                          (gpu.compute_capability >= 60
                               ? "install CUDA Toolkit 12.9 and build lehmer with it"
                               : "install a card of sm_60 or later") +
                          ", or use --engine gmp");
}

int megahertz(cudaDeviceAttr clock, int index) {
  int kilohertz = 0;
  cuda::check(cudaDeviceGetAttribute(&kilohertz, clock, index), "reading a GPU's properties");
  return kilohertz / 1000;
}

// The name is that of a card's timing table, so a limited card gets its own.
Gpu within_set_limits(Gpu gpu) {
  const char* const setting = std::getenv("LEHMER_LIMITS");
  if (setting == nullptr || *setting == '\0') return gpu;
  if (std::string_view(setting) != "geforce") {
    throw UsageError("the variable LEHMER_LIMITS can only be geforce, or empty");
  }
  gpu.limits = CardLimits::geforce;
  gpu.name += " within GeForce limits";
  return gpu;
}

std::string cufft_version() {
  if (missing_library(EngineKind::cufft)) return "no cuFFT";
  int version = 0;
  cuda::check(cuda::cufft().get_version(&version), "asking for its version");
  return fmt::format("cuFFT {}.{}", version / 1000, version % 1000 / 100);
}

}  // namespace

std::optional<std::string> missing_library(EngineKind kind) {
  try {
    if (kind == EngineKind::cufft) cuda::cufft();
    return std::nullopt;
  } catch (const FileError& cause) {
    return fmt::format(
        "the cufft engine needs NVIDIA's cuFFT for CUDA {}, which docs/install.md says how to "
        "install ({})",
        CUDART_VERSION / 1000, cause.what());
  }
}

std::string cuda_versions() {
  const int driver = driver_version();
  return "CUDA " + version_text(CUDART_VERSION) + ", " + cufft_version() + ", " +
         (driver == 0 ? "no driver" : "driver for CUDA " + version_text(driver));
}

std::vector<Gpu> list_gpus() {
  int count = 0;
  if (const auto status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw DeviceUnavailable(why_no_gpu(status));
  }
  std::vector<Gpu> gpus;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    cuda::check(cudaGetDeviceProperties(&properties, index), "reading a GPU's properties");
    gpus.push_back(within_set_limits(
        {.index = index,
         .name = properties.name,
         .compute_capability = 10 * properties.major + properties.minor,
         .multiprocessors = properties.multiProcessorCount,
         .memory_bytes = properties.totalGlobalMem,
         .l2_cache_bytes = static_cast<std::size_t>(properties.l2CacheSize),
         .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
         .pci_bus_id = fmt::format("{:08X}:{:02X}:{:02X}.0", properties.pciDomainID,
                                   properties.pciBusID, properties.pciDeviceID),
         .core_megahertz = megahertz(cudaDevAttrClockRate, index),
         .memory_megahertz = megahertz(cudaDevAttrMemoryClockRate, index)}));
  }
  return gpus;
}

std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, EngineKind kind, Exponent exponent,
                                        std::uint32_t fft_length) {
  refuse_dropped_card(gpu);
  if (!can_run(gpu, kind, fft_length)) throw std::invalid_argument("the engine lacks this length");
  if (kind == EngineKind::fused) {
    return make_gpu_engine(gpu, fused_plan(fft_length, gpu.shared_bytes_per_block).value(),
                           exponent);
  }
  if (kind == EngineKind::ntt) {
    return make_gpu_engine(gpu, ntt_shape(fft_length).value(), exponent);
  }
  cuda::use_device(gpu.index);
  return make_cufft_engine(WordLayout(exponent, fft_length));
}

std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, const FusedPlan& plan, Exponent exponent) {
  cuda::use_device(gpu.index);
  return make_fused_engine(plan, exponent, gpu);
}

std::unique_ptr<Engine> make_gpu_engine(const Gpu& gpu, const kernels::ntt::Shape& shape,
                                        Exponent exponent) {
  cuda::use_device(gpu.index);
  return make_ntt_engine(shape, exponent, gpu.limits);
}

}  // namespace lehmer
