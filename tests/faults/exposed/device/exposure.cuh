// Stands in for kernels/device/exposure.cuh, and lets a faults::Aim at the values.
#pragma once

#include "faults/spoil.hpp"

namespace lehmer::faults {

#ifdef __CUDACC__

// Each file has its own pointer, which saboteur.cu sets.
bool enrol(const void* symbol);
static __constant__ Aim* aim_of_file;
static const bool is_enrolled = enrol(&aim_of_file);

LEHMER_DEVICE bool is_aimed_at(kernels::Site site) {
  return aim_of_file != nullptr && __ldg(reinterpret_cast<int*>(&aim_of_file->site)) == int(site);
}

LEHMER_DEVICE const Aim& current_aim() { return *aim_of_file; }

template <class T>
__device__ __noinline__ T visited(T value) {
  aim_of_file->visit(&value, sizeof value, threadIdx.x, blockDim.x, blockIdx.x, gridDim.x);
  return value;
}

#else

inline constinit thread_local Aim emulated_aim;

inline const Aim& current_aim() { return emulated_aim; }
inline bool is_aimed_at(kernels::Site site) { return emulated_aim.site == site; }

void visit(void* memory, std::size_t bytes);  // the emulator has one

template <class T>
T visited(T value) {
  visit(&value, sizeof value);
  return value;
}

#endif

}  // namespace lehmer::faults

namespace lehmer::kernels {

template <class T>
LEHMER_DEVICE void expose(Site site, T& value) {
  if (faults::is_aimed_at(site)) value = faults::visited(value);
}

LEHMER_DEVICE void expose_shared_memory(void* memory, unsigned bytes) {
  if (!faults::is_aimed_at(Site::shared_memory)) return;
  std::uint32_t& word =
      static_cast<std::uint32_t*>(memory)[faults::current_aim().spoil.place % (bytes / 4)];
  const std::uint32_t before = word;
  if (const std::uint32_t after = faults::visited(before); after != before) word = after;
}

}  // namespace lehmer::kernels
