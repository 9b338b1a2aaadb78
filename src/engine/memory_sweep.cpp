#include "engine/memory_sweep.hpp"

#include <algorithm>
#include <vector>

#include "base/errors.hpp"
#include "cuda/buffer.hpp"
#include "engine/gpu.hpp"
#include "memory/sweep.hpp"

namespace lehmer {
namespace {

class DeviceTestMemory final : public TestMemory {
 public:
  DeviceTestMemory(std::size_t bytes, std::uint32_t blocks)
      : blocks_(blocks),
        faults_(stream_.get(), std::size_t{blocks} * kernels::Sweep::threads_per_block),
        words_(stream_.get(), bytes / sizeof(std::uint64_t)) {}

  [[nodiscard]] std::size_t bytes() const override { return words_.size() * sizeof(std::uint64_t); }

  void fill(MemoryPattern pattern) override {
    cuda::check(kernels::launch_fill(stream_.get(), sweep_of(pattern)), "filling device memory");
  }

  MemoryFaults sweep(MemoryPattern pattern, std::uint32_t first, std::uint32_t count) override {
    faults_.clear();
    for (std::uint32_t round = first; round < first + count; ++round) {
      cuda::check(kernels::launch_sweep(stream_.get(), sweep_of(pattern), round),
                  "testing device memory");
    }
    std::vector<kernels::SweepFaults> of_threads(faults_.size());
    faults_.read(of_threads);
    MemoryFaults all;
    for (const auto& faults : of_threads) {
      all.words += faults.words;
      all.bits |= faults.bits;
    }
    return all;
  }

 private:
  kernels::Sweep sweep_of(MemoryPattern pattern) {
    return {words_.data(), words_.size(), faults_.data(), blocks_, pattern};
  }

  cuda::Stream stream_ = cuda::make_stream();
  std::uint32_t blocks_;
  cuda::Buffer<kernels::SweepFaults> faults_;
  cuda::Buffer<std::uint64_t> words_;
};

}  // namespace

std::unique_ptr<TestMemory> make_test_memory(const Gpu& gpu, std::size_t most_bytes) {
  cuda::use_device(gpu.index);
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cuda::check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the free memory");

  // The driver and the kernels need some of what is free.
  constexpr std::size_t spare_blocks = 8;
  const std::size_t free_blocks = free_bytes / TestMemory::block_bytes;
  if (free_blocks <= spare_blocks) throw DeviceError("the GPU has no free memory to test");
  constexpr std::uint32_t blocks_per_multiprocessor = 8;
  return std::make_unique<DeviceTestMemory>(
      std::min(most_bytes, (free_blocks - spare_blocks) * TestMemory::block_bytes),
      blocks_per_multiprocessor * static_cast<std::uint32_t>(gpu.multiprocessors));
}

}  // namespace lehmer
