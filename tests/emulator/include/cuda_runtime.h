// The part of CUDA that lehmer uses, on the CPU. With this on the include path the real kernels and
// engines compile as plain C++, so that machines without a GPU can test and lint them.
//
// Streams run at once. Blocks run one after another, and a block's threads are fibers that take
// turns at barriers. That shows index and arithmetic errors, but few races.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the names are CUDA's.
#define CUDART_VERSION 13000
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ thread_local
#define __grid_constant__

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorInsufficientDriver,
  cudaErrorMemoryAllocation,
  cudaErrorLaunchFailure,
  cudaErrorNoKernelImageForDevice,
  cudaErrorUnsupportedPtxVersion,
  cudaErrorCallRequiresNewerDriver
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaStreamCaptureMode { cudaStreamCaptureModeThreadLocal };
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaDeviceAttr {
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrClockRate,
  cudaDevAttrMemoryClockRate
};
enum cudaLaunchAttributeID { cudaLaunchAttributeProgrammaticStreamSerialization };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventBlockingSync = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;
inline constexpr unsigned cudaDeviceScheduleBlockingSync = 4;

using cudaStream_t = struct EmulatedStream*;
using cudaEvent_t = struct EmulatedEvent*;
using cudaGraph_t = struct EmulatedGraph*;
using cudaGraphExec_t = struct EmulatedGraph*;

struct dim3 {
  dim3() = default;
  explicit constexpr dim3(unsigned count) : x(count) {}
  unsigned x = 1;
};

struct cudaDeviceProp {
  char name[256];
  int major;
  int minor;
  int multiProcessorCount;
  int l2CacheSize;
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlockOptin;
  int pciDomainID;
  int pciBusID;
  int pciDeviceID;
};

struct cudaFuncAttributes {
  int ptxVersion;
  int maxDynamicSharedSizeBytes;
};

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  struct {
    int programmaticStreamSerializationAllowed;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaSetDeviceFlags(unsigned flags);

extern "C" cudaError_t cudaMalloc(void** memory, std::size_t bytes);
extern "C" cudaError_t cudaFree(void* memory);
cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes);
cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream);
extern "C" cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                       cudaMemcpyKind kind, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          std::uint64_t flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec);

namespace emulator {

// Each block, copy and transform is a step. Tests set the alarm, to act between two of them.
struct Clock {
  void tick() {
    if (steps++ >= alarm_step && alarm) std::exchange(alarm, nullptr)();
  }

  std::uint64_t steps = 0;
  std::uint64_t alarm_step = 0;
  std::function<void()> alarm;
};
inline thread_local Clock clock;

// Whether the kernels run as if compiled for sm_90, and not for sm_75.
inline thread_local bool is_hopper = false;

// Negative for none.
inline thread_local std::int64_t launches_before_a_dropped_one = -1;

// Runs `work`, or records it while the stream is capturing.
void enqueue(cudaStream_t stream, std::function<void()> work);

cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread_body);

// For the threads of a running kernel.
void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread_body);
void end_copies_of_block();
void block_barrier();
void warp_barrier();
std::uint64_t from_lane(std::uint64_t own_value, unsigned lane);

}  // namespace emulator

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments... arguments) {
  return emulator::launch(*config, [=] { kernel(arguments...); });
}

inline cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

inline cudaError_t cudaFuncSetAttribute(const void* /*kernel*/, cudaFuncAttribute /*which*/,
                                        int /*value*/) {
  return cudaSuccess;
}

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {.ptxVersion = emulator::is_hopper ? 90 : 75,
                 .maxDynamicSharedSizeBytes = 48 << 10};
  return cudaSuccess;
}

inline thread_local dim3 threadIdx;
inline thread_local dim3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local dim3 gridDim;

using std::max;
using std::min;

inline void __syncthreads() { emulator::block_barrier(); }
inline int __clz(unsigned x) { return std::countl_zero(x); }

inline void sincospi(double x, double* sine, double* cosine) {
  constexpr long double pi = 3.14159265358979323846264338L;
  *sine = static_cast<double>(std::sin(pi * x));
  *cosine = static_cast<double>(std::cos(pi * x));
}

inline void __threadfence() {}
inline void __syncwarp() { emulator::warp_barrier(); }

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, unsigned lane) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = emulator::from_lane(bits, lane % 32);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  return __shfl_sync(mask, value, threadIdx.x ^ static_cast<unsigned>(lanes));
}

inline unsigned atomicMax(unsigned* address, unsigned value) {
  const unsigned old = *address;
  *address = max(old, value);
  return old;
}

template <class T>
T atomicAdd(T* address, T value) {
  const T old = *address;
  *address = old + value;
  return old;
}

inline unsigned atomicInc(unsigned* address, unsigned last) {
  const unsigned old = *address;
  *address = old >= last ? 0 : old + 1;
  return old;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
