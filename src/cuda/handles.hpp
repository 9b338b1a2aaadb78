// Move-only owners of streams, events and graphs.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>

#include "cuda/check.hpp"

namespace lehmer::cuda {

template <auto Destroy>
struct Deleter {
  // A failure here follows from an earlier one, which has been reported.
  void operator()(auto* handle) const noexcept { static_cast<void>(Destroy(handle)); }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Deleter<Destroy>>;

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// For the calling thread, which will sleep while it waits: by default CUDA spins on a whole core.
inline void use_device(int index) {
  check(cudaSetDevice(index), "opening the GPU");
  check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "opening the GPU");
}

// Of the calling thread's device.
inline int device_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "finding the GPU");
  check(cudaDeviceGetAttribute(&value, which, device), "reading a GPU's properties");
  return value;
}

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

// A thread that waits for this event sleeps.
inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
        "creating an event");
  return Event(event);
}

inline void wait_for(cudaStream_t stream) {
  check(cudaStreamSynchronize(stream), "running the kernels");
}

}  // namespace lehmer::cuda
