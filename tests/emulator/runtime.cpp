// The host's side of the emulator: its devices, memory, streams and graphs.
#include <cuda_runtime.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <utility>
#include <vector>

struct EmulatedGraph {
  std::vector<std::function<void()>> nodes;
};

struct EmulatedStream {
  std::unique_ptr<EmulatedGraph> capture;
};

struct EmulatedEvent {};

namespace {

constexpr std::align_val_t device_alignment{256};
constexpr unsigned max_block_threads = 1024;
constexpr std::size_t max_shared_bytes = std::size_t{227} << 10;

// As with a real card, nothing works in a process once a kernel has failed in it.
std::atomic<bool> is_lost = false;
thread_local int current_device = 0;

cudaError_t unless_lost() { return is_lost ? cudaErrorLaunchFailure : cudaSuccess; }

// EMULATE_GPUS=<folder> gives a machine two cards. Card n fails while the folder has the file
// fail-<n>, and the driver does not list it while it has gone-<n>.
bool has_switch(const std::string& name, int card) {
  const char* const folder = std::getenv("EMULATE_GPUS");
  return folder != nullptr &&
         std::filesystem::exists(std::filesystem::path(folder) / (name + std::to_string(card)));
}

// By their numbers in this process.
const std::vector<int>& cards() {
  static const auto listed = [] {
    std::vector<int> all{0};
    if (std::getenv("EMULATE_GPUS") != nullptr || std::getenv("EMULATE_BROKEN_GPU") != nullptr) {
      all.push_back(1);
    }
    std::erase_if(all, [](int card) { return has_switch("gone-", card); });
    return all;
  }();
  return listed;
}

int card_of(int device) { return cards().at(static_cast<std::size_t>(device)); }

// EMULATE_SETUP names something that is wrong with the machine from the start.
bool has_setup(std::string_view name) {
  const char* const setting = std::getenv("EMULATE_SETUP");
  return setting != nullptr && setting == name;
}

// EMULATE_GPU_FAULT=<kind>:<n> spoils the n-th wait for the device. At "lost" a kernel has failed,
// "hang" never returns, and after "refused" the next launch is, which does no lasting harm.
std::atomic<bool> refuses_next_launch = false;

cudaError_t outcome_of_wait() {
  static std::atomic<long> waits = 0;
  if (has_switch("fail-", card_of(current_device))) is_lost = true;
  const char* const setting = std::getenv("EMULATE_GPU_FAULT");
  if (setting == nullptr) return unless_lost();
  const std::string_view kind = setting;
  if (++waits != std::stol(setting + kind.find(':') + 1)) return unless_lost();
  if (kind.starts_with("lost")) is_lost = true;
  refuses_next_launch = kind.starts_with("refused");
  while (kind.starts_with("hang")) std::this_thread::sleep_for(std::chrono::hours(1));
  return unless_lost();
}

}  // namespace

void emulator::enqueue(cudaStream_t stream, std::function<void()> work) {
  if (stream->capture) return stream->capture->nodes.push_back(std::move(work));
  clock.tick();
  work();
}

cudaError_t emulator::launch(const cudaLaunchConfig_t& config, std::function<void()> thread_body) {
  if (is_lost) return unless_lost();
  if (refuses_next_launch.exchange(false)) return cudaErrorInvalidValue;
  if (has_setup("no-code")) return cudaErrorNoKernelImageForDevice;
  if (has_setup("new-ptx")) return cudaErrorUnsupportedPtxVersion;
  if (config.gridDim.x == 0 || config.blockDim.x > max_block_threads ||
      config.dynamicSmemBytes > max_shared_bytes) {
    return cudaErrorInvalidValue;
  }
  enqueue(config.stream, [config, body = std::move(thread_body)] { run_grid(config, body); });
  return cudaSuccess;
}

// NOLINTBEGIN(readability-identifier-naming)
const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorLaunchFailure ? "unspecified launch failure" : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = has_setup("old-driver") ? 12020 : CUDART_VERSION;
  if (has_setup("no-driver")) *version = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  while (has_setup("hung-driver")) std::this_thread::sleep_for(std::chrono::hours(1));
  if (has_setup("no-driver") || has_setup("old-driver")) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(cards().size());
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {.name = "Emulated GPU",
                 .major = 7,
                 .minor = has_setup("old-card") ? 0 : 5,
                 .multiProcessorCount = 2,
                 .l2CacheSize = 1 << 20,
                 .totalGlobalMem = std::size_t{1} << 30,
                 .sharedMemPerBlockOptin = max_shared_bytes,
                 .pciDomainID = 0,
                 .pciBusID = 0x3B + card_of(device),
                 .pciDeviceID = 0};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int /*device*/) {
  *value = which == cudaDevAttrClockRate         ? 1'500'000
           : which == cudaDevAttrMemoryClockRate ? 7'000'000
                                                 : int{max_shared_bytes};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device != 0 && std::getenv("EMULATE_GPUS") == nullptr) return cudaErrorInvalidValue;
  current_device = device;
  return unless_lost();
}

cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return cudaSuccess; }

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (is_lost) return unless_lost();
  *memory = std::memset(::operator new(bytes, device_alignment), 0xFF, bytes);  // NaNs
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  ::operator delete(memory, device_alignment);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  *total_bytes = std::size_t{1} << 30;
  *free_bytes = *total_bytes / 4;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  emulator::enqueue(stream, [=] { std::memset(memory, value, bytes); });
  return unless_lost();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  emulator::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  return unless_lost();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new EmulatedStream;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return stream->capture ? cudaErrorInvalidValue : outcome_of_wait();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new EmulatedEvent;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) { return cudaSuccess; }

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { return cudaSuccess; }

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  stream->capture = std::make_unique<EmulatedGraph>();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = stream->capture.release();
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          std::uint64_t /*flags*/) {
  *exec = new EmulatedGraph(*graph);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  if (is_lost) return unless_lost();
  for (const auto& node : exec->nodes) emulator::enqueue(stream, node);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) { return cudaGraphDestroy(exec); }
// NOLINTEND(readability-identifier-naming)
