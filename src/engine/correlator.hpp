// Launches the kernels of Engine::correlate.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "correlate/correlate.hpp"
#include "cuda/buffer.hpp"
#include "cuda/kernel.hpp"

namespace lehmer {

class Correlator {
 public:
  // No more than a GeForce has, which leaves an H100 two blocks on a multiprocessor.
  explicit Correlator(cudaStream_t stream)
      : stream_(stream),
        shared_bytes_(
            std::min(cuda::device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), 99 << 10)) {}

  template <class Pairs>
  [[nodiscard]] std::size_t most_operands() const {
    const auto kernel = kernels::correlation_kernel<Pairs>();
    return shared_bytes_ * kernel.tile / kernel.shared_bytes(0) - kernel.tile;
  }

  // For the launches that follow. `starts` is in the order of kernels::Operands.
  void set_operands(const std::vector<void*>& starts, std::size_t weights, std::size_t sums) {
    if (!starts_ || starts_->size() < starts.size()) starts_.emplace(stream_, 2 * starts.size());
    starts_->write(starts);
    operands_ = {starts_->data(), static_cast<std::uint32_t>(weights),
                 static_cast<std::uint32_t>(sums)};
  }

  // In many launches, since a display's watchdog ends a kernel after two seconds.
  template <class Pairs>
  void launch(const Pairs& pairs) const {
    constexpr std::uint32_t most_blocks = 1 << 16;
    const auto kernel = kernels::correlation_kernel<Pairs>();
    const std::uint32_t tiles = (operands_.sums + kernel.tile - 1) / kernel.tile;
    const std::uint32_t threads =
        std::clamp((tiles * kernel.lanes * kernel.planes + 31) / 32 * 32, 64U, kernel.most_threads);
    const cuda::Kernel<kernels::CorrelationArguments<Pairs>> loaded(
        kernel.function, {threads, kernel.shared_bytes(operands_.weights + operands_.series()),
                          cuda::Start::in_turn});
    const std::uint32_t blocks = (pairs.count + kernel.lanes - 1) / kernel.lanes;
    for (std::uint32_t first = 0; first < blocks; first += most_blocks) {
      loaded.launch(stream_, std::min(most_blocks, blocks - first), {pairs, operands_, first});
    }
  }

 private:
  cudaStream_t stream_;
  std::size_t shared_bytes_;
  std::optional<cuda::Buffer<void*>> starts_;
  kernels::Operands operands_{};
};

}  // namespace lehmer
