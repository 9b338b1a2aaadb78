#include "base/errors.hpp"
#include "engine/gpu.hpp"

namespace lehmer {
namespace {

constexpr const char* cause = "this lehmer was built without CUDA";

}  // namespace

std::string cuda_versions() { return "built without CUDA"; }

std::optional<std::string> missing_library(EngineKind /*kind*/) { return std::nullopt; }

std::vector<Gpu> list_gpus() { throw DeviceUnavailable(cause); }

std::unique_ptr<Engine> make_gpu_engine(const Gpu& /*gpu*/, EngineKind /*kind*/,
                                        Exponent /*exponent*/, std::uint32_t /*fft_length*/) {
  throw DeviceUnavailable(cause);
}

std::unique_ptr<Engine> make_gpu_engine(const Gpu& /*gpu*/, const FusedPlan& /*plan*/,
                                        Exponent /*exponent*/) {
  throw DeviceUnavailable(cause);
}

std::unique_ptr<Engine> make_gpu_engine(const Gpu& /*gpu*/, const kernels::ntt::Shape& /*shape*/,
                                        Exponent /*exponent*/) {
  throw DeviceUnavailable(cause);
}

std::unique_ptr<TestMemory> make_test_memory(const Gpu& /*gpu*/, std::size_t /*most_bytes*/) {
  throw DeviceUnavailable(cause);
}

}  // namespace lehmer
