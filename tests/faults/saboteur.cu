// Damages memory from a stream of its own, while the engine's kernels are running.
#include <chrono>
#include <vector>

#include "cuda/handles.hpp"
#include "faults/device_memory.hpp"
#include "launch.cuh"

namespace lehmer::faults {
namespace {

__device__ std::uint64_t nanoseconds() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void strike(std::uint32_t* words, std::size_t size, std::uint32_t keep,
                       std::uint32_t toggle, std::uint64_t delay) {
  // A long step is another process's turn on the card, and does not count.
  constexpr std::uint64_t longest_step = 20'000;
  for (std::uint64_t waited = 0, last = nanoseconds(); waited < delay;) {
    const std::uint64_t now = nanoseconds();
    waited += min(now - last, longest_step);
    last = now;
  }
  for (std::size_t i = threadIdx.x; i < size; i += blockDim.x) {
    atomicAnd(words + i, keep);
    atomicXor(words + i, toggle);
  }
}

cudaStream_t side_stream() {
  thread_local const cuda::Stream stream = cuda::make_stream();
  return stream.get();
}

// As bytes, since a variable of the device can have no constructor.
__device__ std::uint32_t aim_on_device[sizeof(Aim) / 4];

std::vector<const void*>& pointers_to_aim() {
  static std::vector<const void*> symbols;
  return symbols;
}

void* connect_aim() {
  void* aim = nullptr;
  cuda::check(cudaGetSymbolAddress(&aim, aim_on_device), "finding the aim");
  for (const void* const symbol : pointers_to_aim()) {
    cuda::check(cudaMemcpyToSymbol(symbol, &aim, sizeof aim), "connecting the aim");
  }
  return aim;
}

}  // namespace

bool enrol(const void* symbol) {
  pointers_to_aim().push_back(symbol);
  return true;
}

Aim exchange_aim(const Aim& aim) {
  static void* const on_device = connect_aim();
  Aim last;
  cuda::check(cudaMemcpy(&last, on_device, sizeof last, cudaMemcpyDeviceToHost), "reading the aim");
  cuda::check(cudaMemcpy(on_device, &aim, sizeof aim, cudaMemcpyHostToDevice), "aiming");
  cuda::check(cudaDeviceSynchronize(), "aiming");
  return last;
}

std::uint64_t device_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void damage_later(const Damage& damage, double fraction, std::uint64_t span) {
  // On a shared card the host's clock overstates how long a batch runs.
  constexpr std::uint64_t longest_span = 1'200'000;
  const auto delay = static_cast<std::uint64_t>(fraction * std::min(span, longest_span));
  cuda::check(
      kernels::launch(strike, 1, damage.words.size() == 1 ? 1 : 256, side_stream(),
                      damage.words.data(), damage.words.size(), damage.keep, damage.toggle, delay),
      "damaging memory");
}

void wait_for_damage() { cuda::wait_for(side_stream()); }

}  // namespace lehmer::faults
